"""Workbooks: xlsx, xls and ods. Each format is a module with a function `sheets_in`."""
