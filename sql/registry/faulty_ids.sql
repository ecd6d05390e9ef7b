SELECT nct_id, count(*) FROM staged_studies GROUP BY nct_id
HAVING count(*) > 1 OR NOT regexp_full_match(coalesce(nct_id, ''), 'NCT\d{8}') LIMIT 1
