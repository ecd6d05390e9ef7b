CREATE TABLE studies (
    nct_id VARCHAR NOT NULL, brief_title VARCHAR, official_title VARCHAR, acronym VARCHAR,
    study_type VARCHAR, status VARCHAR, phase VARCHAR, start_date DATE, completion_date DATE, enrollment INTEGER,
    registered_on DATE,
    source VARCHAR, sponsor VARCHAR, collaborators VARCHAR[], officials VARCHAR[], sites VARCHAR[],
    identifiers VARCHAR[], retired_ids VARCHAR[], publications VARCHAR[],
    conditions VARCHAR[], keywords VARCHAR[], interventions VARCHAR[],
    other_names STRUCT(intervention VARCHAR, name VARCHAR)[],
    summary VARCHAR, criteria VARCHAR,
    outcomes STRUCT(role VARCHAR, measure VARCHAR, time_frame VARCHAR, description VARCHAR)[],
    arms VARCHAR[] DEFAULT [], site_investigators STRUCT(site VARCHAR, name VARCHAR)[] DEFAULT [],
    sex VARCHAR, youngest_years DOUBLE, oldest_years DOUBLE,
    places STRUCT(name VARCHAR, city VARCHAR, status VARCHAR)[],
    content_hash VARCHAR
);

-- A hash of each study's rows as they came. A study whose rows come the same again is not assembled again.
CREATE TABLE sources (nct_id VARCHAR, source_hash UBIGINT);

-- The studies that the latest updates added, changed or removed. `since` is the fingerprint before each.
CREATE TABLE edits (number INTEGER, since VARCHAR, nct_id VARCHAR);

CREATE TABLE snapshot (
    snapshot_date DATE, source VARCHAR, dump_key VARCHAR, recipe VARCHAR, fingerprint VARCHAR,
    studies INTEGER, added INTEGER, changed INTEGER, removed INTEGER
);
