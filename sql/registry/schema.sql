-- AACT writes a line break as ~, keeps Markdown's escapes (\~ is a real tilde) and drops quotation marks.
CREATE TEMP MACRO unescaped(text) AS CASE
    WHEN contains(text, '\') THEN
        regexp_replace(text.replace('\~', chr(1)).replace('~', chr(10)), '\\([<>\[\]^&*_#])', '\1', 'g').replace(chr(1), '~')
    ELSE text.replace('~', chr(10))
END;
CREATE TEMP MACRO prose(text) AS nullif(unescaped(text).replace(chr(13), '').replace('"', '').trim(e' \n'), '');
CREATE TEMP MACRO line(text) AS regexp_replace(prose(text), '\s*\n\s*', ' ', 'g');
-- "Active, not recruiting" in 2021 is ACTIVE_NOT_RECRUITING today.
CREATE TEMP MACRO constant(text) AS nullif(regexp_replace(upper(text), '[^A-Z0-9]+', '_', 'g').trim('_'), '');
CREATE TEMP MACRO members(items) AS list_sort(list_distinct(items));

CREATE TABLE studies (
    nct_id VARCHAR NOT NULL, brief_title VARCHAR, official_title VARCHAR, acronym VARCHAR,
    study_type VARCHAR, status VARCHAR, phase VARCHAR, start_date DATE, completion_date DATE, enrollment INTEGER,
    source VARCHAR, sponsor VARCHAR, collaborators VARCHAR[], officials VARCHAR[], sites VARCHAR[],
    identifiers VARCHAR[], retired_ids VARCHAR[], publications VARCHAR[],
    conditions VARCHAR[], keywords VARCHAR[], interventions VARCHAR[],
    other_names STRUCT(intervention VARCHAR, name VARCHAR)[],
    summary VARCHAR, criteria VARCHAR,
    outcomes STRUCT(role VARCHAR, measure VARCHAR, time_frame VARCHAR, description VARCHAR)[],
    content_hash VARCHAR
);

CREATE TABLE snapshot (
    snapshot_date DATE, source VARCHAR, dump_key VARCHAR, recipe VARCHAR, fingerprint VARCHAR,
    studies INTEGER, added INTEGER, changed INTEGER, removed INTEGER
);
