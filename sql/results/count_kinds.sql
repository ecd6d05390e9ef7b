SELECT {column} AS kind, count(*) AS n FROM {view} WHERE list_name = ? AND {test} GROUP BY 1 ORDER BY n DESC, 1
