"""Users' files, read into examples."""
