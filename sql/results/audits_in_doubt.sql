SELECT * FROM store.audits ANTI JOIN store.ratings USING (list_name, record_key)
WHERE list_name = ? AND verdict IN ('major', 'unclear') AND registered_primary IS NOT NULL AND alignment IS NOT NULL
ORDER BY record_key
