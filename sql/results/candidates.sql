SELECT record_key, nct_id, sources, declared_as, text_score, evidence, contributions, title, id_score, contrast, missed_chance
FROM store.candidates
WHERE list_name = ? AND record_key IN (SELECT unnest(?::VARCHAR[])) AND cardinality(evidence) > 0
ORDER BY rank
