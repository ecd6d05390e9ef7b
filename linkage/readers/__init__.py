"""From a user's file to records, by way of `formats`, `tables` and `records`."""
