UPDATE store.registered_outcomes own SET last_seen = greatest(last_seen, $1)
FROM (SELECT unnest($2, recursive := true)) seen
WHERE (own.nct_id, own.first_seen, own.number) = (seen.nct_id, seen.first_seen, seen.number)
