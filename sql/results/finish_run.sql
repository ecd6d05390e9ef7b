UPDATE store.runs SET linked = counted.linked, review = counted.review, no_match = counted.no_match
FROM (
    SELECT count(*) FILTER (decision = 'linked') AS linked, count(*) FILTER (decision = 'review') AS review,
        count(*) FILTER (decision = 'no_match') AS no_match
    FROM store.verdicts WHERE list_name = $list
) counted
WHERE run_id = (SELECT max(run_id) FROM store.runs WHERE list_name = $list);

DELETE FROM store.runs
WHERE run_id IN (SELECT run_id FROM store.runs WHERE list_name = $list ORDER BY run_id DESC OFFSET $keep);

DELETE FROM store.changes WHERE list_name = $list AND run_id NOT IN (SELECT run_id FROM store.runs)
