SELECT nct_id, nct_id FROM positions SEMI JOIN wanted ON nct_id = key
UNION ALL SELECT retired_id, nct_id FROM retired SEMI JOIN wanted ON retired_id = key
