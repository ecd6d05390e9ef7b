-- Each automatic link that was drawn at random, judged by the last thing that anyone said of that study or row.
WITH said AS (
    SELECT *, (list_name, coalesce(record_key, former_record_key)) AS key FROM store.decisions
    WHERE list_name = coalesce(?, list_name) AND action IN ('accept', 'reject', 'no_match')
        AND decided_by NOT LIKE 'language model %'
),
drawn AS (SELECT key, arg_min({linked: spot_check, detail: detail}, decided_at) AS draw FROM said WHERE spot_check <> '' GROUP BY key)
SELECT arg_max(action = 'accept' AND nct_id = draw.linked, decided_at) AS was_right,
    any_value(draw.detail <> '') AS was_by_language_model
FROM drawn JOIN said USING (key) WHERE action IN ('accept', 'no_match') OR nct_id = draw.linked GROUP BY key
