"""Flax layers, stacks and heads."""
