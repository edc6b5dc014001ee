"""A model as files that run without blendjax."""
