-- Every row of every list, with what is known of its study.
SELECT r.list_name, r.content, v.nct_id, v.id_status = 'unknown' AND v.decision = 'review' AS is_unchecked,
    v.decision = 'no_match' AND v.decided_by <> 'model' AS has_no_study, coalesce(d.rejected, []) AS rejected
FROM store.records r
JOIN store.verdicts v USING (list_name, record_key)
LEFT JOIN (
    SELECT list_name, record_key, list(nct_id) AS rejected FROM store.decisions WHERE action = 'reject' GROUP BY ALL
) d USING (list_name, record_key)
