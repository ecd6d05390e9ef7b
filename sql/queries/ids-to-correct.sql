-- Rows whose own NCT ID should be filled in or corrected at the source
SELECT l.list_name, l.record_id, l.id_status, l.declared_nct_id, l.nct_id AS correct_nct_id, l.decision, l.title,
    coalesce(nullif(r.cells[run.shape.nct_column + 1], ''), nullif(r.content ->> 'nct_cell', '')) AS as_typed,
    CASE WHEN l.decision = 'review' THEN v.proposed_nct_id END AS proposed_nct_id,
    l.reason, l.department, r.content ->> '$.document.investigators[0]' AS investigator,
    l.decision <> 'review' AS is_settled,
    CASE
        WHEN l.decision = 'review' THEN 'review the row'
        WHEN l.decision = 'no_match' THEN 'remove the ID'
        WHEN l.id_status = 'missing' THEN 'fill in the ID'
        ELSE 'replace the ID'
    END AS to_do
FROM links l
JOIN store.records r ON r.list_name = l.list_name AND r.row_number = l.row_number
JOIN store.verdicts v ON v.list_name = r.list_name AND v.record_key = r.record_key
JOIN store.runs run ON run.run_id = l.run_id
WHERE l.id_status IN ('repaired', 'retired', 'conflict', 'unknown') OR (l.id_status = 'missing' AND l.decision = 'linked')
ORDER BY l.list_name, l.row_number
