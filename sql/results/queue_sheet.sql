-- The rows in review, and after them those that no person has yet called "no match". Those have no proposal.
SELECT l.record_id, NULL::VARCHAR AS your_decision, NULL::VARCHAR AS note, l.title, p.registry_title,
    p.best_nct_id AS proposed_nct_id, p.probability, l.reason, l.declared_nct_id, l.id_status, l.department,
    p.registry_official_title, p.registry_sponsor, p.registry_phase, l.list_name, r.record_key,
    ?::VARCHAR AS exported_at, l.decision
FROM links l JOIN store.records r USING (list_name, row_number)
LEFT JOIN (FROM links WHERE decision = 'review') p USING (list_name, row_number)
JOIN store.runs run ON run.run_id = r.run_id
WHERE (l.decision = 'review' OR (l.decision = 'no_match' AND (l.decided_by = 'model' OR l.decided_by LIKE 'language model %')))
    AND run.registry_studies > 0 AND l.list_name = coalesce(?, l.list_name)
ORDER BY l.decision <> 'review', l.id_status <> 'conflict', l.probability DESC, l.list_name, l.row_number
