"""Which rows, of any list, are about one trial."""
