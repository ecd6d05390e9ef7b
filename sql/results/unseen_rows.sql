SELECT record_key FROM store.decisions WHERE list_name = ? AND record_key IS NOT NULL AND last_seen IS NULL
