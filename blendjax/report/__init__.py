"""A run's findings, for the terminal, TensorBoard and the browser."""
