"""The one form in which records and studies are compared."""
