INSERT INTO staged_rows
SELECT nct_id, (sum(row_hash) % 18446744073709551615)::UBIGINT FROM ({rows}) GROUP BY nct_id
