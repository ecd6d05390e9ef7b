-- The staged studies whose rows differ from last time's. `staged_rows` has a hash of each study's rows in each table.
CREATE TEMP TABLE due AS
FROM (SELECT nct_id, (sum(row_hash) % 18446744073709551615)::UBIGINT AS source_hash FROM staged_rows GROUP BY nct_id)
SEMI JOIN staged_studies USING (nct_id)
EXCEPT FROM sources;

DELETE FROM studies WHERE nct_id IN (SELECT nct_id FROM due);
DELETE FROM sources WHERE nct_id IN (SELECT nct_id FROM due);
INSERT INTO sources FROM due;
DROP TABLE staged_rows;
