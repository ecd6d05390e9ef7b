SELECT outcome, count(*) AS records FROM (
    SELECT CASE
        WHEN id_status = 'confirmed' THEN (1, 'Confirmed')
        WHEN id_status = 'repaired' THEN (2, 'Repaired')
        WHEN id_status = 'retired' THEN (3, 'Retired, and followed to the new number')
        WHEN id_status = 'missing' AND decision = 'linked' THEN (4, 'Missing, and found')
        WHEN id_status = 'conflict' THEN (5, 'In conflict with the record')
        WHEN id_status = 'unknown' THEN (6, 'Not in the registry')
        WHEN decision = 'review' THEN (7, 'Missing, and waiting for review')
        ELSE (8, 'Missing, with no match')
    END AS ranked, ranked[2] AS outcome
    FROM links WHERE list_name = ?
) GROUP BY outcome ORDER BY min(ranked[1])
