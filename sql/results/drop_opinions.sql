DELETE FROM store.opinions
WHERE (list_name = $1 AND list_contains($2::VARCHAR[], record_key))
    OR (other_list_name = $1 AND list_contains($2::VARCHAR[], other_record_key))
