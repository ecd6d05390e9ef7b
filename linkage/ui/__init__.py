"""The commands, the review page, the spreadsheets and the report."""
