"""From examples and a table to a trained model."""
