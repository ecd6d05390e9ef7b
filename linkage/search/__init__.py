"""Studies worth comparing with a record: by identifier, by words and by meaning."""
