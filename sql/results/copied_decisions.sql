SELECT * REPLACE (former_record_id AS record_id, former_record_key AS record_key) FROM store.decisions
