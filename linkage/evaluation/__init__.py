"""Measuring accuracy and speed, and making the shipped weights."""
