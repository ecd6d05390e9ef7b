"""The formats of lists. A module here that has a `FORMAT` is tried on each file, with no further step."""
