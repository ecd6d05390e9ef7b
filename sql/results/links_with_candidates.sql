SELECT record_id, decision, best_nct_id, probability, decided_by, coalesce(found, []) AS found FROM links
LEFT JOIN (SELECT list_name, row_number, list(nct_id) AS found FROM candidates GROUP BY ALL) USING (list_name, row_number)
WHERE list_name = ?
