-- A first run has no changes, since all of it is new. A new row that was linked needs nobody.
WITH latest AS (
    SELECT kind, record_id, nct_id, before, after FROM changes WHERE list_name = $1 AND is_latest
    UNION ALL
    FROM (
        SELECT if(id_status = 'conflict', 'new_conflict', 'needs_review'), record_id, NULL, NULL,
            if(id_status = 'conflict', declared_nct_id, title)
        FROM links WHERE list_name = $1 AND decision = 'review'
        UNION ALL
        SELECT a.kind, record_id, nct_id, before, after
        FROM store.alerts a JOIN store.records USING (list_name, record_key) WHERE list_name = $1
    ) WHERE (SELECT is_first FROM store.runs WHERE list_name = $1 ORDER BY run_id DESC LIMIT 1)
)
SELECT kind, record_id, coalesce(CASE
    WHEN kind IN ('new_conflict', 'needs_review', 'new_no_match') THEN after
    WHEN kind = 'row_removed' THEN concat_ws(' ', nct_id, before)
    WHEN kind = 'closed_there' THEN nct_id || ' is ' || after
    WHEN kind = 'new_discrepancy' THEN before || ' here, and' || substr(after, strpos(after, ':') + 1) || ' in ' || nct_id
    ELSE before || ' to ' || after
END, '') AS detail
FROM latest WHERE kind IN (SELECT unnest($2::VARCHAR[])) AND NOT (kind = 'link_new' AND before IS NULL)
    -- A row with no ID of its own leaves and comes back whenever its title is edited.
    AND (
        kind <> 'row_removed'
        OR (nct_id IS NOT NULL AND nct_id NOT IN (SELECT nct_id FROM linked_trials WHERE list_name = $1))
        OR (SELECT countif(kind = 'row_removed') > countif(kind = 'row_added') FROM latest)
    )
-- An alert is said only once, so nothing else may hide it.
QUALIFY kind IN ('closed_there', 'new_discrepancy') OR rank() OVER (PARTITION BY record_id ORDER BY list_position($2, kind)) = 1
ORDER BY list_position($2, kind), record_id, detail
