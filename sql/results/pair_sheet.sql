SELECT p.record_id, p.other_record_id, NULL::VARCHAR AS your_decision, NULL::VARCHAR AS note, p.question,
    p.* EXCLUDE (question, record_id, other_record_id, row_number, other_row_number),
    a.record_key, b.record_key AS other_record_key, $1::VARCHAR AS exported_at
FROM doubtful_pairs p
JOIN store.records a ON (a.list_name, a.row_number) = (p.list_name, p.row_number)
JOIN store.records b ON (b.list_name, b.row_number) = (p.other_list_name, p.other_row_number)
WHERE $2::VARCHAR IS NULL OR $2 IN (p.list_name, p.other_list_name)
ORDER BY p.question, p.probability DESC NULLS FIRST, p.list_name, p.row_number, p.other_list_name, p.other_row_number
