-- The schema `store` is private. The views in views.sql are what people and programs read.
CREATE SCHEMA store;

CREATE TABLE store.format (version INTEGER);

-- `inputs_key` hashes all that a run's results depend on.
CREATE TABLE store.runs (
    run_id INTEGER, list_name VARCHAR, started_at TIMESTAMP, seconds DOUBLE, input_file VARCHAR, headers VARCHAR[],
    records INTEGER, records_scored INTEGER, linked INTEGER, review INTEGER, no_match INTEGER,
    registry_date DATE, registry_studies INTEGER, semantic_coverage DOUBLE,
    target_precision DOUBLE, link_threshold DOUBLE, no_match_threshold DOUBLE, confirm_threshold DOUBLE,
    encoder VARCHAR, decision_model VARCHAR, version VARCHAR, is_first BOOLEAN, registry VARCHAR, input_path VARCHAR,
    shape STRUCT(headers VARCHAR[], nct_column INTEGER, delimiter VARCHAR, encoding VARCHAR, newline VARCHAR),
    relative_path VARCHAR, read_options VARCHAR, thresholds VARCHAR, inputs_key VARCHAR,
    mapping VARCHAR, settings VARCHAR
);

-- Each list as of its latest run. `work_key` hashes all that the candidates were computed from, but for the
-- registry, whose fingerprint at the time is `scored_against`.
CREATE TABLE store.records (
    list_name VARCHAR, record_key VARCHAR, run_id INTEGER, work_key VARCHAR, content VARCHAR,
    record_id VARCHAR, row_number INTEGER, line INTEGER, title VARCHAR, local_status VARCHAR, department VARCHAR,
    raw_text VARCHAR, cells VARCHAR[], scored_against VARCHAR, kind VARCHAR, stage VARCHAR
);

CREATE TABLE store.verdicts (
    list_name VARCHAR, record_key VARCHAR, decision VARCHAR, nct_id VARCHAR, best_nct_id VARCHAR, probability DOUBLE,
    declared_nct_id VARCHAR, id_status VARCHAR, title_score DOUBLE, criteria_score DOUBLE, outcome_score DOUBLE,
    reason VARCHAR, decided_by VARCHAR, differences VARCHAR, probability_with_id DOUBLE,
    kind VARCHAR, parent_nct_id VARCHAR, proposed_nct_id VARCHAR,
    site VARCHAR, site_status VARCHAR, is_open_here BOOLEAN
);

-- `mark` is what a decision names to accept one.
CREATE TABLE store.discrepancies (
    list_name VARCHAR, record_key VARCHAR, nct_id VARCHAR, field VARCHAR, list_value VARCHAR, registry_value VARCHAR,
    mark VARCHAR
);

-- The alerts that stood when each list's latest run ended. Only others are news.
CREATE TABLE store.told (list_name VARCHAR, record_key VARCHAR, mark VARCHAR);

CREATE TABLE store.candidates (
    list_name VARCHAR, record_key VARCHAR, rank INTEGER, nct_id VARCHAR, sources VARCHAR[], declared_as VARCHAR,
    score DOUBLE, probability DOUBLE, evidence MAP(VARCHAR, DOUBLE), contributions MAP(VARCHAR, DOUBLE),
    title VARCHAR, text_score DOUBLE, id_score DOUBLE, contrast VARCHAR, missed_chance DOUBLE
);

CREATE TABLE store.repairs (
    list_name VARCHAR, record_key VARCHAR, field VARCHAR, kind VARCHAR, before VARCHAR, after VARCHAR
);

-- Each list has its own copy of its studies, as they were at its latest run.
CREATE TABLE store.studies (
    list_name VARCHAR, nct_id VARCHAR, title VARCHAR, official_title VARCHAR, acronym VARCHAR, status VARCHAR,
    phase VARCHAR, sponsor VARCHAR, start_date DATE, enrollment INTEGER, conditions VARCHAR[], interventions VARCHAR[],
    sites VARCHAR[], inclusion VARCHAR[], exclusion VARCHAR[], outcomes VARCHAR[], content_hash VARCHAR,
    completion_date DATE, stage VARCHAR, sex VARCHAR, youngest_years DOUBLE, oldest_years DOUBLE, arms VARCHAR[]
);

CREATE TABLE store.institution (
    list_name VARCHAR, kind VARCHAR, name VARCHAR, confirmed_rows INTEGER, studies INTEGER, spellings INTEGER, worth DOUBLE
);

CREATE TABLE store.sites (list_name VARCHAR, name VARCHAR, city VARCHAR, is_own BOOLEAN);

-- The open studies that name a list's institution as a site, whether or not the list has them.
CREATE TABLE store.site_studies (
    list_name VARCHAR, nct_id VARCHAR, title VARCHAR, status VARCHAR, site VARCHAR, site_status VARCHAR,
    investigator VARCHAR, conditions VARCHAR, phase VARCHAR, sponsor VARCHAR
);

-- Across all the lists: the pairs of rows that are alike, each row's group, and the pairs that wait for a person.
CREATE TABLE store.likenesses (
    list_name VARCHAR, record_key VARCHAR, other_list_name VARCHAR, other_record_key VARCHAR,
    chance DOUBLE, agreements VARCHAR[]
);

CREATE TABLE store.groups (
    list_name VARCHAR, record_key VARCHAR, title VARCHAR, trial_group VARCHAR, named_on DATE, reason VARCHAR,
    numbers VARCHAR[], publications VARCHAR[], is_review BOOLEAN, publication_group VARCHAR, is_fullest BOOLEAN
);

CREATE TABLE store.doubts (
    list_name VARCHAR, record_key VARCHAR, other_list_name VARCHAR, other_record_key VARCHAR,
    chance DOUBLE, reason VARCHAR, question VARCHAR
);

CREATE TABLE store.changes (
    run_id INTEGER, list_name VARCHAR, record_id VARCHAR, kind VARCHAR, nct_id VARCHAR, before VARCHAR, after VARCHAR
);

CREATE TABLE store.outcome_findings (
    list_name VARCHAR, record_key VARCHAR, nct_id VARCHAR, kind VARCHAR, record_role VARCHAR, record_outcome VARCHAR,
    registry_role VARCHAR, registry_outcome VARCHAR, registry_time_frame VARCHAR, score DOUBLE, registry_date DATE,
    registration VARCHAR
);

-- `registration` is the number of what the record was audited against. If that is a row, it has a list and a key.
CREATE TABLE store.outcome_verdicts (
    list_name VARCHAR, record_key VARCHAR, nct_id VARCHAR, reported_primary VARCHAR, registered_primary VARCHAR,
    verdict VARCHAR, changes VARCHAR, reason VARCHAR, registration_verdict VARCHAR, registration_change VARCHAR,
    registry_date DATE, registration VARCHAR, registration_list VARCHAR, registration_key VARCHAR, registered_on DATE,
    started_on DATE, chance DOUBLE, primary_quote VARCHAR, alignment VARCHAR
);

-- Each version of a linked study's primary outcomes, in the order of `first_seen` and then of `number`.
CREATE TABLE store.registered_outcomes (
    nct_id VARCHAR, number INTEGER, first_seen DATE, last_seen DATE, outcomes VARCHAR
);

-- What a language model last said of each doubt. Only a question on a pair has another row.
CREATE TABLE store.opinions (
    list_name VARCHAR, record_key VARCHAR, other_list_name VARCHAR, other_record_key VARCHAR, question VARCHAR,
    model VARCHAR, answer VARCHAR, reason VARCHAR, first_quote VARCHAR, second_quote VARCHAR, primary_outcomes VARCHAR[]
);

CREATE TABLE store.exams (
    list_name VARCHAR, question VARCHAR, model VARCHAR, marked_at TIMESTAMP, passed BOOLEAN, reason VARCHAR,
    target_precision DOUBLE, questions INTEGER, own_questions INTEGER, matches INTEGER, right_matches INTEGER,
    precision DOUBLE, precision_low DOUBLE, precision_high DOUBLE, denials INTEGER, right_denials INTEGER
);

-- A whole copy, for reading and for restoring decisions.sqlite. The first ID and key are the row's as it is now.
CREATE TABLE store.decisions (
    list_name VARCHAR, record_id VARCHAR, action VARCHAR, nct_id VARCHAR, decided_by VARCHAR, decided_at VARCHAR,
    note VARCHAR, title VARCHAR, record_key VARCHAR,
    reference VARCHAR, former_record_id VARCHAR, former_record_key VARCHAR, declared_nct_id VARCHAR,
    fingerprint VARCHAR, cells_digest VARCHAR, last_seen VARCHAR, sheet VARCHAR, spot_check VARCHAR, pair VARCHAR,
    detail VARCHAR
);
