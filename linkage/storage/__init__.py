"""The workspace on disk: its files, its locks and its databases."""
