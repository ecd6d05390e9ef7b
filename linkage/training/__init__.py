"""Fitting rankers to labelled records."""
