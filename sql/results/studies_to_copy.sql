SELECT best_nct_id AS nct_id FROM store.verdicts WHERE list_name = $1 AND best_nct_id IS NOT NULL
UNION SELECT nct_id FROM store.candidates WHERE list_name = $1 AND score IS NOT NULL
EXCEPT SELECT nct_id FROM store.studies WHERE list_name = $1
