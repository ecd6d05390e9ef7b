"""Documents in the form in which they are compared, many at a time."""
