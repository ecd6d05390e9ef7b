SELECT record_key, work_key, scored_against, found FROM store.records
LEFT JOIN (SELECT record_key, list(nct_id) AS found FROM store.candidates WHERE list_name = $1 GROUP BY 1) USING (record_key)
WHERE list_name = $1
