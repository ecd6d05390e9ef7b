-- What `changes` compares from one run of a list to the next.
SELECT r.record_key, r.record_id, r.row_number, r.local_status, r.title, r.content ->> 'fingerprint' AS fingerprint,
    v.decision, v.nct_id, v.declared_nct_id, v.id_status, s.status, s.inclusion, s.exclusion, s.outcomes
FROM store.records r
JOIN store.verdicts v USING (list_name, record_key)
LEFT JOIN store.studies s ON s.list_name = r.list_name AND s.nct_id = v.nct_id
WHERE r.list_name = ? ORDER BY r.row_number
