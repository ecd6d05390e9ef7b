SELECT record_key, nct_id, sources, declared_as, score, evidence, contributions, title, id_chance, contrast
FROM store.candidates
WHERE list_name = ? AND record_key IN (SELECT unnest(?::VARCHAR[])) AND cardinality(evidence) > 0
ORDER BY rank
