SELECT record_key, decided_at, action, nct_id FROM store.decisions WHERE list_name = ? AND record_key IS NOT NULL
