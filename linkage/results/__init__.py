"""The results database and the files made from it."""
