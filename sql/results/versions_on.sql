FROM store.registered_outcomes WHERE first_seen <= ?
QUALIFY row_number() OVER (PARTITION BY nct_id ORDER BY first_seen DESC, number DESC) = 1
