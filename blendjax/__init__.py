"""Small, fast text classifiers from a few hundred labels, with an honest report."""
