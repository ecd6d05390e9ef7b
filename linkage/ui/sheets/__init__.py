"""Decisions and the review queue as files that people exchange."""
