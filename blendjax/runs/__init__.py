"""Whole runs: from files and flags to a folder with a model and its report."""
