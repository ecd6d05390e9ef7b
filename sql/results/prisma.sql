-- PRISMA 2020's records, reports and studies, for the given lists or for all.
WITH chosen AS (FROM store.grouped WHERE $1::VARCHAR[] IS NULL OR list_contains($1, list_name)),
reports AS (FROM publications SEMI JOIN chosen USING (publication_group)),
found_in AS (SELECT list_sort(list(DISTINCT list_name)) AS lists FROM chosen GROUP BY publication_group)
SELECT (SELECT count(DISTINCT list_name) FROM chosen) AS lists, (SELECT count(*) FROM chosen) AS records,
    (SELECT count(*) FROM chosen) - count(*) AS duplicates,
    count(DISTINCT trial_group) FILTER (reports_a_trial) AS trials, count(*) FILTER (NOT reports_a_trial) AS reviews,
    (
        SELECT count(*) FROM store.doubts
        WHERE $1 IS NULL OR (list_contains($1, list_name) AND list_contains($1, other_list_name))
    ) AS pairs_to_review,
    count(*) AS publications, count(*) FILTER (reports_a_trial) AS reports,
    (SELECT map_from_entries(list((list_name, n) ORDER BY list_name)) FROM (SELECT list_name, count(*) AS n FROM chosen GROUP BY 1))
        AS sources,
    (SELECT list({lists: lists, publications: n} ORDER BY n DESC, lists) FROM (SELECT lists, count(*) AS n FROM found_in GROUP BY 1))
        AS overlap
FROM reports
