SELECT list_name, row_number FROM store.records
WHERE trim(record_id) = trim($1) AND list_name = coalesce($2, list_name) AND row_number = coalesce($3, row_number)
ORDER BY ALL
