-- Rows whose own NCT ID should be filled in or corrected at the source
SELECT list_name, record_id, id_status, declared_nct_id, nct_id AS correct_nct_id, decision, title
FROM links
WHERE id_status IN ('repaired', 'retired', 'conflict', 'unknown') OR (id_status = 'missing' AND decision = 'linked')
ORDER BY list_name, row_number
