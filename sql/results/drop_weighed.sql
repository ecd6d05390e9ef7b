-- The candidates that candidates.sql reads. The rest only record what the searches found.
DELETE FROM store.candidates
WHERE list_name = ? AND record_key IN (SELECT unnest(?::VARCHAR[])) AND cardinality(evidence) > 0
