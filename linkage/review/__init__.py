"""Settling doubtful rows, on a web page or in a spreadsheet."""
