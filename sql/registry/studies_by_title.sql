SELECT title_key, list(nct_id ORDER BY nct_id) FROM positions SEMI JOIN wanted ON title_key = key GROUP BY ALL
