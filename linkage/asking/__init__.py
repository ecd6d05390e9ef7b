"""Putting doubts to an office's own language model, and learning how far to trust it."""
