-- Format 1 copied only part of a decision. The rest is then taken from its row.
SELECT d.list_name, d.action, d.nct_id, d.decided_by, d.decided_at, d.note, d.title,
    coalesce(d.former_record_id, d.record_id, '') AS record_id,
    coalesce(d.former_record_key, d.record_key, '') AS record_key,
    coalesce(d.declared_nct_id, v.declared_nct_id, '') AS declared_nct_id,
    coalesce(d.fingerprint, r.content ->> 'fingerprint', '') AS fingerprint,
    coalesce(d.cells_digest, md5(coalesce(d.record_key, d.title))) AS cells_digest,
    coalesce(d.last_seen, '') AS last_seen, coalesce(d.sheet, '') AS sheet, coalesce(d.spot_check, '') AS spot_check,
    coalesce(d.pair, '') AS pair
FROM store.decisions d
LEFT JOIN store.records r ON r.list_name = d.list_name AND r.record_key = d.record_key
LEFT JOIN store.verdicts v ON v.list_name = d.list_name AND v.record_key = d.record_key
