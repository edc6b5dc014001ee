"""The model file and prediction. Nothing here imports JAX."""
