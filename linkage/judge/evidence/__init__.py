"""What speaks for and against each pair of a record and a study."""
