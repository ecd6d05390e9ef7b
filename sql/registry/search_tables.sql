-- Remade whole from `profiles`, so that a registry that was updated equals one that was ingested afresh.
CREATE TEMP VIEW entries AS
SELECT nct_id, title_key, spellings, synonyms, title_terms, conditions AS condition_terms,
    treatments || aliases AS intervention_terms, keywords || sponsor_stems AS other_terms,
    list_distinct(keys || title_keys || loose_keys) AS identifier_keys
FROM profiles;

CREATE OR REPLACE TABLE positions AS
SELECT (row_number() OVER (ORDER BY nct_id) - 1)::INTEGER AS position, nct_id, title_key, len(title_terms) AS title_length
FROM entries;

CREATE TEMP TABLE occurrences AS
SELECT position, term,
    list_contains(title_terms, term) AS in_title,
    CASE WHEN len(intervention_terms) > 0 THEN list_contains(intervention_terms, term) END AS in_interventions,
    CASE WHEN len(condition_terms) > 0 THEN list_contains(condition_terms, term) END AS in_conditions
FROM (SELECT *, unnest(list_distinct(title_terms || intervention_terms || condition_terms || other_terms)) AS term FROM entries)
JOIN positions USING (nct_id);

-- A term that is mostly listed as an intervention names a treatment; one mostly listed as a condition, a disease.
CREATE OR REPLACE TABLE terms AS
SELECT term, count(*)::INTEGER AS studies,
    coalesce(avg(in_interventions::INTEGER), 0) AS treatment_share, coalesce(avg(in_conditions::INTEGER), 0) AS disease_share
FROM occurrences GROUP BY term;

CREATE OR REPLACE TABLE postings AS
SELECT term, in_title, list(position) AS positions FROM occurrences GROUP BY term, in_title ORDER BY term;
DROP TABLE occurrences;

CREATE OR REPLACE TABLE spellings AS
SELECT word, count(*)::INTEGER AS studies FROM (SELECT unnest(spellings) AS word FROM entries) GROUP BY word;

CREATE OR REPLACE TABLE identifiers AS
SELECT key, nct_id, count(*) OVER (PARTITION BY key)::INTEGER AS shared_by
FROM (SELECT nct_id, unnest(identifier_keys) AS key FROM entries) ORDER BY key;

-- A name that is in many cities, such as "Research Site 12", hides which hospital it is.
CREATE OR REPLACE TABLE sites AS
SELECT *, count(DISTINCT city) OVER (PARTITION BY regexp_replace(lower(name), '[^a-z]', '', 'g')) > 20 AS is_anonymous
FROM (
    SELECT coalesce(place.name, '') AS name, coalesce(place.city, '') AS city, list(position ORDER BY position) AS positions
    FROM (SELECT nct_id, unnest(places) AS place FROM studies)
    JOIN positions USING (nct_id) GROUP BY ALL
);

CREATE OR REPLACE TABLE retired AS
SELECT retired_id, min(nct_id) AS nct_id FROM (SELECT nct_id, unnest(retired_ids) AS retired_id FROM studies)
WHERE retired_id NOT IN (SELECT nct_id FROM studies) GROUP BY retired_id;

-- A name stands for the drug that most of its votes go to. The commoner of the two is the one that is kept.
-- A generic name's heaviest vote goes to its own brand, and that keeps it from standing for a drug that it is given with.
CREATE OR REPLACE TABLE synonyms AS
WITH votes AS (
    SELECT name, drug, sum(weight::DECIMAL(9, 4)) AS weight, count(*) AS studies,
        max(sum(weight::DECIMAL(9, 4))) OVER (PARTITION BY name) AS heaviest
    FROM (SELECT unnest(synonyms, recursive := true) FROM entries) GROUP BY name, drug
)
SELECT name, drug FROM votes
JOIN terms name_term ON name_term.term = name JOIN terms drug_term ON drug_term.term = drug
WHERE (drug_term.studies, drug) > (name_term.studies, name) AND drug_term.treatment_share >= 0.5
    AND votes.weight >= greatest(0.9, 0.6 * heaviest) AND votes.studies >= 0.1 * name_term.studies
QUALIFY row_number() OVER (PARTITION BY name ORDER BY votes.weight DESC, drug) = 1
    AND votes.weight >= 0.4 * sum(votes.weight) OVER (PARTITION BY name);
