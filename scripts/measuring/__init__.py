"""Remaking the published figures and the shipped weights. None of this is installed."""
