-- Copies are numbered from NCT90000000, far above any real study.
CREATE TEMP TABLE copies AS
WITH numbered AS (
    SELECT nct_id, coalesce(brief_title, official_title) AS title, row_number() OVER (ORDER BY md5(nct_id)) - 1 AS place
    FROM staged_studies
)
SELECT own.nct_id, n // $real AS copy, other.title AS other_title,
    CASE WHEN copy = 0 THEN own.nct_id ELSE 'NCT' || (90000000 + n) END AS new_id,
    hash(n) % 10000 < 10000 * $changed AS changed
FROM range($studies) series(n)
JOIN numbered own ON own.place = n % $real
JOIN numbered other ON other.place = (n + n // $real) % $real
