-- Decisions whose row has left the list or cannot be told from another; see `decide --reattach`
SELECT list_name, reference, former_record_id, title, action, nullif(nct_id, '') AS nct_id, decided_by,
    left(decided_at, 26)::TIMESTAMP AS decided_at
FROM store.decisions WHERE record_key IS NULL AND decided_by NOT LIKE 'language model %'
ORDER BY list_name, reference, decided_at
