"""Grids of runs: from a sweep file to one table of results and its report."""
