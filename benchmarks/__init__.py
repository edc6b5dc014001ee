"""Benchmarks. Each module's `run()` prints a table and returns its figures; `just bench NAME` calls it."""
