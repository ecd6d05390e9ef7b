"""The one type for a study, a row and a paper, and what is read from its words."""
