-- Trials that the list calls open, but that the registry says are no longer recruiting
SELECT list_name, r.record_id, v.nct_id, r.local_status, a.after AS registry_status, r.title, r.row_number
FROM store.alerts a JOIN store.records r USING (list_name, record_key) JOIN store.verdicts v USING (list_name, record_key)
WHERE a.kind = 'closed_there' AND a.nct_id = v.nct_id
ORDER BY list_name, r.row_number
