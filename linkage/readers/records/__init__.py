"""From a table to records: which column holds what, and what each cell says."""
