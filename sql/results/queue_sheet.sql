SELECT l.record_id, NULL::VARCHAR AS your_decision, NULL::VARCHAR AS note, l.title, l.registry_title,
    l.best_nct_id AS proposed_nct_id, l.probability, l.reason, l.declared_nct_id, l.id_status, l.department,
    l.registry_official_title, l.registry_sponsor, l.registry_phase, l.list_name, r.record_key,
    ?::VARCHAR AS exported_at
FROM links l JOIN store.records r USING (list_name, row_number)
JOIN store.runs run ON run.run_id = r.run_id
WHERE l.decision = 'review' AND run.registry_studies > 0 AND l.list_name = coalesce(?, l.list_name)
ORDER BY l.id_status <> 'conflict', l.probability DESC, l.list_name, l.row_number
