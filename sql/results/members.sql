-- Every row of every list, with what is known of its study.
SELECT r.list_name, r.content, v.nct_id, v.id_status = 'unknown' AND v.decision = 'review' AS is_unchecked,
    v.decision = 'no_match' AND v.decided_by <> 'model' AS has_no_study, coalesce(d.rejected, []) AS rejected,
    if(v.decision = 'review' AND v.probability >= 0.2 OR v.nct_id IS NULL AND v.differences IS NOT NULL, v.best_nct_id, NULL) AS leans_to,
    v.differences IS NOT NULL AS differs
FROM store.records r
JOIN store.verdicts v USING (list_name, record_key)
LEFT JOIN (
    SELECT list_name, record_key, list(nct_id) AS rejected FROM store.decisions WHERE action = 'reject' GROUP BY ALL
) d USING (list_name, record_key)
