SELECT table_name AS name, string_agg('"' || column_name || '"', ', ') AS columns FROM (
    SELECT table_name, column_name FROM duckdb_columns()
    WHERE schema_name = 'store' AND table_oid IN (SELECT table_oid FROM duckdb_tables())
    GROUP BY ALL HAVING count(*) = 2
) GROUP BY table_name
