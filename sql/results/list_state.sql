-- What `changes` compares from one run of a list to the next.
SELECT r.record_key, r.record_id, r.row_number, r.title, r.content ->> 'fingerprint' AS fingerprint,
    v.decision, v.nct_id, v.declared_nct_id, v.id_status, s.status, s.inclusion, s.exclusion, s.outcomes, alerts, told
FROM store.records r
JOIN store.verdicts v USING (list_name, record_key)
LEFT JOIN store.studies s ON s.list_name = r.list_name AND s.nct_id = v.nct_id
LEFT JOIN (
    SELECT record_key, list({kind: kind, nct_id: nct_id, before: before, after: after, mark: mark} ORDER BY mark) AS alerts
    FROM store.alerts WHERE list_name = $1 GROUP BY 1
) a ON a.record_key = r.record_key
LEFT JOIN (SELECT record_key, list(mark) AS told FROM store.told WHERE list_name = $1 GROUP BY 1) t
    ON t.record_key = r.record_key
WHERE r.list_name = $1 ORDER BY r.row_number
