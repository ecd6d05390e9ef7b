SELECT city, count(DISTINCT position) AS studies FROM (SELECT city, unnest(positions) AS position FROM sites) GROUP BY city
