-- Each automatic link that was drawn at random, judged by the last thing that anyone said of that study or row.
WITH said AS (
    SELECT *, (list_name, coalesce(record_key, former_record_key)) AS key FROM store.decisions
    WHERE list_name = coalesce(?, list_name) AND action IN ('accept', 'reject', 'no_match')
),
drawn AS (SELECT key, arg_min(spot_check, decided_at) AS linked FROM said WHERE spot_check <> '' GROUP BY key)
SELECT arg_max(action = 'accept' AND nct_id = linked, decided_at) AS was_right
FROM drawn JOIN said USING (key) WHERE action IN ('accept', 'no_match') OR nct_id = linked GROUP BY key
