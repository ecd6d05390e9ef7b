"""The results database: reading it, and publishing to it."""
