DELETE FROM store.registered_outcomes
WHERE first_seen = $1 AND last_seen = $1 AND nct_id IN (SELECT unnest($2::VARCHAR[]))
