-- What each list's latest run changed
SELECT list_name, kind, record_id, nct_id, before, after FROM changes WHERE is_latest
