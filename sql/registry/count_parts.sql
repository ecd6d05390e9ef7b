SELECT count(*) AS "studies", count(criteria) AS "studies with criteria",
    count(*) FILTER (len(outcomes) > 0) AS "studies with outcomes",
    count(*) FILTER (len(identifiers) > 0) AS "studies with identifiers",
    count(*) FILTER (len(interventions) > 0) AS "studies with interventions"
FROM {studies}
