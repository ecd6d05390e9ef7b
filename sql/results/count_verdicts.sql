UPDATE store.runs SET linked = counted.linked, review = counted.review, no_match = counted.no_match
FROM (
    SELECT count(*) FILTER (decision = 'linked') AS linked, count(*) FILTER (decision = 'review') AS review,
        count(*) FILTER (decision = 'no_match') AS no_match
    FROM store.verdicts WHERE list_name = $1
) counted
WHERE run_id = $2
