-- A first run has no changes, since all of it is new. A new row that was linked needs nobody.
WITH latest AS (FROM changes WHERE list_name = $1 AND is_latest),
found AS (
    SELECT kind, record_id, CASE kind
        WHEN 'new_conflict' THEN after
        WHEN 'needs_review' THEN after
        WHEN 'row_removed' THEN concat_ws(' ', nct_id, before)
        WHEN 'closed_there' THEN nct_id || ' is ' || after
        ELSE before || ' to ' || after
    END AS detail
    FROM latest WHERE kind IN (SELECT unnest($2::VARCHAR[])) AND NOT (kind = 'link_new' AND before IS NULL)
        -- A row with no ID of its own leaves and comes back whenever its title is edited.
        AND (
            kind <> 'row_removed'
            OR (nct_id IS NOT NULL AND nct_id NOT IN (SELECT nct_id FROM linked_trials WHERE list_name = $1))
            OR (SELECT countif(kind = 'row_removed') > countif(kind = 'row_added') FROM latest)
        )
    UNION ALL
    FROM (
        SELECT if(id_status = 'conflict', 'new_conflict', 'needs_review'), record_id,
            if(id_status = 'conflict', declared_nct_id, title)
        FROM links WHERE list_name = $1 AND decision = 'review'
        UNION ALL
        SELECT 'closed_there', record_id, nct_id || ' is ' || registry_status FROM ({closed}) WHERE list_name = $1
    ) WHERE (SELECT is_first FROM store.runs WHERE list_name = $1 ORDER BY run_id DESC LIMIT 1)
)
SELECT kind, record_id, coalesce(detail, '') AS detail FROM found
QUALIFY rank() OVER (PARTITION BY record_id ORDER BY list_position($2, kind)) = 1
ORDER BY list_position($2, kind), record_id
