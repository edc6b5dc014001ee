"""The systems that a model is compared with."""
