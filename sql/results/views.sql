-- Public. docs/sql.md describes every column, and a released one never changes its meaning.
CREATE VIEW runs AS
SELECT * EXCLUDE (
    headers, is_first, registry, shape, input_path, relative_path, read_options, thresholds, inputs_key, mapping
) FROM store.runs;

CREATE VIEW store.grouped AS
SELECT g.* EXCLUDE (title), r.record_id, r.row_number, r.title, r.kind = 'paper' AS is_paper, v.nct_id,
    g.is_review OR v.kind IS NOT DISTINCT FROM 'local' AS is_no_trial
FROM store.groups g JOIN store.records r USING (list_name, record_key) JOIN store.verdicts v USING (list_name, record_key);

CREATE VIEW links AS
SELECT r.list_name, r.record_id, v.decision, v.nct_id, v.best_nct_id, v.probability, v.declared_nct_id, v.id_status,
    r.title, s.title AS registry_title, v.title_score, v.criteria_score, v.outcome_score, v.reason, v.decided_by,
    s.official_title AS registry_official_title, s.acronym AS registry_acronym, s.status AS registry_status,
    s.phase AS registry_phase, s.sponsor AS registry_sponsor, s.start_date AS registry_start_date,
    s.enrollment AS registry_enrollment,
    r.local_status, r.department, r.row_number, r.line, r.raw_text, r.run_id, map(run.headers, r.cells) AS input,
    v.differences, v.probability_with_id, g.trial_group, g.reason AS group_reason,
    coalesce(nullif(v.kind, ''), r.kind) AS kind, v.parent_nct_id, g.publication_group
FROM store.records r
JOIN store.groups g ON g.list_name = r.list_name AND g.record_key = r.record_key
JOIN store.verdicts v ON v.list_name = r.list_name AND v.record_key = r.record_key
JOIN store.runs run ON run.run_id = r.run_id
LEFT JOIN store.studies s ON s.list_name = r.list_name AND s.nct_id = v.best_nct_id
ORDER BY r.list_name, r.row_number;

CREATE VIEW candidates AS
SELECT r.list_name, r.record_id, r.row_number, c.rank, c.nct_id, s.title AS registry_title, c.probability, c.sources,
    c.evidence, c.contributions
FROM store.candidates c
JOIN store.records r ON r.list_name = c.list_name AND r.record_key = c.record_key
LEFT JOIN store.studies s ON s.list_name = c.list_name AND s.nct_id = c.nct_id
ORDER BY r.list_name, r.row_number, c.rank;

CREATE VIEW linked_trials AS
SELECT r.list_name, r.record_id, r.row_number, v.nct_id, r.title, s.title AS registry_title, s.status AS registry_status,
    s.phase AS registry_phase, s.inclusion AS registry_inclusion, s.exclusion AS registry_exclusion,
    s.conditions AS registry_conditions, s.interventions AS registry_interventions, s.sites AS registry_sites,
    s.outcomes AS registry_outcomes, r.local_status, v.site, v.site_status, v.is_open_here,
    s.youngest_years AS registry_minimum_age, s.oldest_years AS registry_maximum_age, s.sex AS registry_sex,
    s.arms AS registry_arms, r.department
FROM store.records r
JOIN store.verdicts v ON v.list_name = r.list_name AND v.record_key = r.record_key
JOIN store.studies s ON s.list_name = r.list_name AND s.nct_id = v.nct_id
ORDER BY r.list_name, r.row_number;

CREATE VIEW institution AS
FROM store.institution;

CREATE VIEW store.disagreements AS
SELECT d.*, r.record_id, r.row_number, r.title, r.department, a.decided_by, a.decided_at, a.note
FROM store.discrepancies d JOIN store.records r USING (list_name, record_key)
LEFT JOIN store.decisions a ON (a.list_name, a.record_key, a.nct_id, a.detail) = (d.list_name, d.record_key, d.nct_id, d.mark)
QUALIFY row_number() OVER (PARTITION BY d.list_name, d.record_key, d.field ORDER BY a.decided_at DESC) = 1;

CREATE VIEW discrepancies AS
SELECT list_name, record_id, row_number, nct_id, field, list_value, registry_value, title, department
FROM store.disagreements WHERE decided_by IS NULL ORDER BY list_name, row_number, field;

CREATE VIEW accepted_discrepancies AS
SELECT list_name, record_id, row_number, nct_id, field, list_value, registry_value, title, department,
    decided_by, left(decided_at, 26)::TIMESTAMP AS decided_at, note
FROM store.disagreements WHERE decided_by IS NOT NULL ORDER BY list_name, row_number, field;

-- The studies that a row in review may be, but for those that a person has ruled out.
CREATE VIEW store.possible AS
SELECT list_name, record_key, c.nct_id, c.declared_as IS NOT NULL AS is_declared,
    c.nct_id IS NOT DISTINCT FROM v.proposed_nct_id OR coalesce(c.probability, 0) >= 0.5 AS is_likely
FROM store.candidates c JOIN store.verdicts v USING (list_name, record_key)
ANTI JOIN (SELECT * FROM store.decisions WHERE action = 'reject') d
    ON (d.list_name, d.record_key, d.nct_id) = (c.list_name, c.record_key, c.nct_id)
WHERE v.decision = 'review' AND (c.declared_as IS NOT NULL OR c.nct_id = v.proposed_nct_id OR c.probability >= 0.05);

-- What a person should hear of once. `mark` tells it from the row's other alerts.
CREATE VIEW store.alerts AS
WITH closed AS (
    SELECT list_name, record_key, nct_id, r.local_status, s.status FROM (
        SELECT list_name, record_key, nct_id FROM store.verdicts
        UNION SELECT list_name, record_key, nct_id FROM store.possible WHERE is_declared OR is_likely
    ) JOIN store.records r USING (list_name, record_key) JOIN store.studies s USING (list_name, nct_id)
    ANTI JOIN (FROM store.disagreements WHERE field = 'status' AND decided_by IS NOT NULL) USING (list_name, record_key)
    WHERE r.stage = 'open' AND s.stage IN ('closed', 'paused')
)
SELECT list_name, record_key, 'closed_there' AS kind, nct_id, local_status AS before, status AS after, nct_id AS mark
FROM closed
UNION ALL
SELECT list_name, record_key, 'new_no_match', NULL, r.local_status, r.title, 'no match'
FROM store.records r JOIN store.verdicts v USING (list_name, record_key)
WHERE v.decision = 'no_match' AND (v.decided_by = 'model' OR v.decided_by LIKE 'language model %')
    AND r.kind = 'trial' AND coalesce(r.stage, 'open') = 'open'
UNION ALL
SELECT list_name, record_key, 'new_discrepancy', nct_id, field || ': ' || list_value, field || ': ' || registry_value, mark
FROM store.disagreements d WHERE decided_by IS NULL AND NOT (
    field = 'status' AND EXISTS (FROM closed c WHERE (c.list_name, c.record_key) = (d.list_name, d.record_key))
);

CREATE VIEW missing_trials AS
SELECT s.*, (
    SELECT min(r.record_id) FROM store.possible p JOIN store.records r USING (list_name, record_key)
    WHERE (p.list_name, p.nct_id) = (s.list_name, s.nct_id)
) AS record_in_review
FROM store.site_studies s ANTI JOIN store.verdicts v ON v.list_name = s.list_name AND v.nct_id = s.nct_id
ORDER BY s.list_name, record_in_review NULLS FIRST, s.nct_id;

CREATE VIEW duplicates AS
SELECT list_name, nct_id, record_id, row_number, title, count(*) OVER (PARTITION BY list_name, nct_id) AS copies
FROM linked_trials QUALIFY copies > 1 ORDER BY list_name, nct_id, row_number;

CREATE VIEW trials AS
SELECT trial_group, min(nct_id) AS nct_id, first(title ORDER BY is_paper, nct_id IS NULL, title) AS title,
    list_sort(list_distinct(flatten(list(numbers)))) AS registry_numbers,
    count(*) AS records, count(*) FILTER (is_paper) AS paper_records,
    list_sort(list_distinct(list(list_name))) AS lists,
    list(list_name || ': ' || record_id ORDER BY list_name, row_number) AS record_ids,
    coalesce(list_sort(list_distinct(list(title) FILTER (is_paper))), []) AS papers,
    list_sort(list_distinct(flatten(list(publications)))) AS publications, bool_and(is_review) AS is_review,
    count(DISTINCT publication_group) AS reports
FROM store.grouped GROUP BY trial_group ORDER BY trial_group;

-- One copy may lack the publication type that shows another to be a review.
CREATE VIEW publications AS
SELECT publication_group, min(trial_group) AS trial_group, min(nct_id) AS nct_id,
    arg_max(title, is_fullest) AS title, arg_max(list_name, is_fullest) AS list_name,
    arg_max(record_id, is_fullest) AS record_id, arg_max(row_number, is_fullest) AS row_number, count(*) AS records,
    list_sort(list_distinct(list(list_name))) AS lists,
    list(list_name || ': ' || record_id ORDER BY list_name, row_number) AS record_ids,
    list_sort(list_distinct(flatten(list(publications)))) AS identifiers,
    count(nct_id) > 0 OR NOT bool_or(is_no_trial) AS reports_a_trial
FROM store.grouped GROUP BY publication_group ORDER BY list_name, row_number;

CREATE VIEW doubtful_pairs AS
SELECT a.list_name, a.record_id, a.row_number, a.title, a.trial_group,
    b.list_name AS other_list_name, b.record_id AS other_record_id, b.row_number AS other_row_number,
    b.title AS other_title, b.trial_group AS other_trial_group, d.chance AS probability, d.reason, d.question
FROM store.doubts d
JOIN store.grouped a ON a.list_name = d.list_name AND a.record_key = d.record_key
JOIN store.grouped b ON b.list_name = d.other_list_name AND b.record_key = d.other_record_key
ORDER BY d.question, d.chance DESC NULLS FIRST, a.list_name, a.row_number, b.list_name, b.row_number;

CREATE VIEW repairs AS
SELECT r.list_name, r.record_id, r.row_number, r.line, p.field, p.kind, p.before, p.after
FROM store.repairs p JOIN store.records r ON r.list_name = p.list_name AND r.record_key = p.record_key
ORDER BY r.list_name, r.row_number;

CREATE VIEW changes AS
SELECT c.*, run.started_at, c.run_id = run.latest AS is_latest
FROM store.changes c
JOIN (SELECT run_id, started_at, max(run_id) OVER (PARTITION BY list_name) AS latest FROM store.runs) run
    ON run.run_id = c.run_id
ORDER BY c.run_id, c.kind, c.record_id;

-- An audit lapses when its record is no longer linked to that study, or grouped with that registration.
CREATE VIEW store.audits AS
SELECT o.* FROM store.outcome_verdicts o JOIN store.grouped g USING (list_name, record_key)
LEFT JOIN store.groups other ON (other.list_name, other.record_key) = (o.registration_list, o.registration_key)
WHERE if(o.registration_key IS NULL, o.registration = g.nct_id, other.trial_group = g.trial_group);

-- Each rater's latest blind rating of a paper, and the latest that reconciles them.
CREATE VIEW store.ratings AS
WITH rated AS (SELECT * REPLACE (if(action = 'rate', detail, NULL) AS detail) FROM store.decisions WHERE action = 'rate')
SELECT list_name, record_key, d.decided_by AS rater, d.detail ->> 'verdict' AS verdict,
    (d.detail ->> 'reconciles')::BOOLEAN AS reconciles, d.decided_at, d.note, d.detail -> 'findings' AS findings
FROM rated d JOIN store.audits a USING (list_name, record_key) WHERE d.nct_id = a.registration
QUALIFY row_number() OVER (PARTITION BY list_name, record_key, if(reconciles, '', lower(rater)) ORDER BY d.decided_at DESC) = 1;

CREATE VIEW outcome_ratings AS
SELECT list_name, r.record_id, r.row_number, rater, verdict, reconciles, left(decided_at, 26)::TIMESTAMP AS decided_at, note
FROM store.ratings JOIN store.records r USING (list_name, record_key) ORDER BY list_name, r.row_number, decided_at;

-- A pairing that a person has corrected takes the place of the model's.
CREATE VIEW outcome_findings AS
WITH corrected AS (
    SELECT list_name, record_key, from_json(arg_max(findings, decided_at), '[{
        "kind": "VARCHAR", "record_role": "VARCHAR", "record_outcome": "VARCHAR", "registry_role": "VARCHAR",
        "registry_outcome": "VARCHAR", "registry_time_frame": "VARCHAR", "score": "DOUBLE"
    }]') AS findings
    FROM store.ratings WHERE json_type(findings) = 'ARRAY' GROUP BY ALL
),
found AS (
    SELECT * EXCLUDE (nct_id, registry_date, registration) FROM store.outcome_findings f
    WHERE kind LIKE 'core%' OR NOT EXISTS (FROM corrected c WHERE (c.list_name, c.record_key) = (f.list_name, f.record_key))
    UNION ALL BY NAME
    SELECT list_name, record_key, unnest(findings, recursive := true) FROM corrected
),
against AS (
    SELECT list_name, record_key, nct_id, registry_date, registration FROM store.audits
    UNION
    SELECT list_name, record_key, nct_id, registry_date, registration
    FROM store.outcome_findings SEMI JOIN store.verdicts USING (list_name, record_key, nct_id)
)
SELECT list_name, r.record_id, r.row_number, a.nct_id, f.* EXCLUDE (list_name, record_key), a.registry_date, a.registration
FROM found f JOIN store.records r USING (list_name, record_key) JOIN against a USING (list_name, record_key)
ORDER BY list_name, r.row_number, f.kind, f.record_outcome, f.registry_outcome;

CREATE VIEW outcome_verdicts AS
WITH rated AS (
    SELECT list_name, record_key,
        coalesce(any_value(verdict) FILTER (reconciles), if(count(DISTINCT verdict) = 1, any_value(verdict), NULL)) AS verdict,
        coalesce(any_value(rater) FILTER (reconciles), string_agg(rater, ' and ' ORDER BY rater)) AS raters,
        nullif(string_agg(nullif(note, ''), ' ' ORDER BY decided_at), '') AS notes
    FROM store.ratings GROUP BY ALL
)
SELECT list_name, r.record_id, r.row_number, v.nct_id, r.title, o.reported_primary, o.registered_primary,
    coalesce(p.verdict, if(p.raters IS NULL, o.verdict, NULL), 'unclear') AS verdict,
    if(p.raters IS NULL OR p.verdict = o.verdict, o.changes, NULL) AS changes,
    CASE
        WHEN p.raters IS NULL THEN coalesce(o.reason, 'Not audited yet.')
        WHEN p.verdict IS NULL THEN p.raters || ' disagree.'
        ELSE concat_ws(' ', 'Rated by ' || p.raters || '.', p.notes, if(p.verdict = o.verdict, o.reason, NULL))
    END AS reason,
    o.registration_verdict, o.registration_change, o.registry_date,
    o.chance, o.primary_quote, coalesce(o.registration, v.nct_id) AS registration, o.registered_on, o.started_on,
    o.registered_on > o.started_on AS is_registered_late, o.verdict AS model_verdict, coalesce(p.raters, 'model') AS decided_by,
    nullif(replace(r.content ->> '$.citation.authors', chr(10), '; '), '') AS authors,
    (r.content ->> '$.citation.year')::INTEGER AS year,
    [one FOR one IN g.publications IF one LIKE 'PMID:%'][1][6:] AS pmid,
    [one FOR one IN g.publications IF one LIKE 'DOI:%'][1][5:] AS doi
FROM store.records r JOIN store.verdicts v USING (list_name, record_key) JOIN store.groups g USING (list_name, record_key)
LEFT JOIN store.audits o USING (list_name, record_key) LEFT JOIN rated p USING (list_name, record_key)
WHERE v.nct_id IS NOT NULL OR o.registration IS NOT NULL
ORDER BY list_name, r.row_number;

CREATE VIEW registration_changes AS
SELECT s.list_name, h.*, s.start_date, s.completion_date
FROM (
    SELECT nct_id, lag(outcomes) OVER versions AS before, outcomes AS after,
        lag(last_seen) OVER versions AS changed_after, first_seen AS changed_by
    FROM store.registered_outcomes WINDOW versions AS (PARTITION BY nct_id ORDER BY first_seen, number)
) h
JOIN store.studies s ON s.nct_id = h.nct_id
SEMI JOIN store.verdicts v ON v.list_name = s.list_name AND v.nct_id = s.nct_id
WHERE h.before <> h.after
ORDER BY s.list_name, h.nct_id, h.changed_by;

CREATE VIEW decisions AS
SELECT list_name, record_id, action, nullif(nct_id, '') AS nct_id, decided_by,
    left(decided_at, 26)::TIMESTAMP AS decided_at, note, title, nullif(pair, '') AS pair,
    if(action = 'accept_discrepancy', split_part(detail, ' ', 1), NULL) AS field
FROM store.decisions;

CREATE VIEW opinions AS
SELECT o.list_name, a.record_id, a.row_number, o.other_list_name, b.record_id AS other_record_id,
    b.row_number AS other_row_number, o.* EXCLUDE (list_name, record_key, other_list_name, other_record_key)
FROM store.opinions o JOIN store.records a USING (list_name, record_key)
LEFT JOIN store.records b ON (b.list_name, b.record_key) = (o.other_list_name, o.other_record_key)
ORDER BY o.list_name, a.row_number, o.question, b.row_number;

CREATE VIEW exams AS
FROM store.exams ORDER BY list_name, question;
