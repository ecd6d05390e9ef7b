SELECT coalesce(bit_xor(md5_number(now.content_hash)), 0)::VARCHAR AS fingerprint, count(now.nct_id) AS studies,
    count(*) FILTER (old.nct_id IS NULL) AS added, count(*) FILTER (old.content_hash <> now.content_hash) AS changed,
    count(*) FILTER (now.nct_id IS NULL) AS removed
FROM studies now FULL JOIN {before} old ON now.nct_id = old.nct_id
