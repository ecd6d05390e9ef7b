SELECT list_name, count(DISTINCT title) AS shared FROM store.records WHERE title IN (SELECT unnest(?::VARCHAR[]))
GROUP BY list_name ORDER BY shared DESC, list_name LIMIT 1
