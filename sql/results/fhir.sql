SELECT s.*, r.record_key, r.record_id, r.stage AS local_stage, v.site, v.site_status, v.is_open_here
FROM store.records r JOIN store.verdicts v USING (list_name, record_key) JOIN store.studies s USING (list_name, nct_id)
WHERE list_name = ? ORDER BY r.row_number
