-- How many rows of each department are still without a link
SELECT list_name, coalesce(department, '(none)') AS department,
    count(*) FILTER (decision = 'review') AS review, count(*) FILTER (decision = 'no_match') AS no_match, count(*) AS records
FROM links GROUP BY ALL HAVING review + no_match > 0
ORDER BY list_name, review + no_match DESC, department
