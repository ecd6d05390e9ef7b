-- Fills what an earlier format did not store. Each statement leaves alone the rows that have it.
UPDATE store.runs SET read_options = json_object('encoding', coalesce(shape.encoding, 'utf-8'))
WHERE read_options IS NULL;

UPDATE store.runs SET mapping = '{}', settings = '{}' WHERE settings IS NULL;

UPDATE store.verdicts SET proposed_nct_id = best_nct_id
WHERE decision = 'review' AND best_nct_id IS DISTINCT FROM declared_nct_id AND differences IS NULL AND probability >= 0.2;

UPDATE store.runs SET thresholds = json_object('trial', one, 'paper', one)
FROM (
    SELECT run_id AS id, {link: link_threshold, no_match: no_match_threshold, confirm: confirm_threshold} AS one
    FROM store.runs
) WHERE run_id = id AND thresholds IS NULL;

-- The institution's worth was added into both scores. Format 1 confirmed an ID by the chance of its text alone.
UPDATE store.candidates c SET text_score = score - worth,
    id_score = if(declared_as IS NULL, NULL, ln(chance / (1 - chance)) - least(worth, worth / 2))
FROM (
    SELECT list_name, record_key, nct_id, least(greatest(coalesce(id_chance, probability), 1e-9), 1 - 1e-9) AS chance,
        coalesce(list_sum([
            contributions[name] FOR name IN ['investigator_agrees', 'site_listed', 'colleague_named', 'city_listed']
        ]), 0) AS worth
    FROM (FROM previous.store.candidates UNION ALL BY NAME SELECT NULL::DOUBLE AS id_chance)
) old
WHERE (c.list_name, c.record_key, c.nct_id) = (old.list_name, old.record_key, old.nct_id)
    AND score IS NOT NULL AND text_score IS NULL;

-- Formats 1 and 2 had no groups.
INSERT INTO store.groups BY NAME
SELECT list_name, record_key, title, coalesce(nct_id, 'T-' || left(md5(list_name || record_key), 10)) AS trial_group,
    [one FOR one IN [nct_id] IF one IS NOT NULL] AS numbers, []::VARCHAR[] AS publications, false AS is_review,
    current_date AS named_on
FROM store.records JOIN store.verdicts USING (list_name, record_key) ANTI JOIN store.groups USING (list_name, record_key);

-- Earlier formats knew no publications, so each row is one until its list is matched again.
UPDATE store.groups SET publication_group = 'P-' || left(md5(list_name || record_key), 14), is_fullest = true
WHERE publication_group IS NULL;
UPDATE store.doubts SET question = 'trial' WHERE question IS NULL;

UPDATE store.outcome_findings SET registration = nct_id WHERE registration IS NULL;
UPDATE store.outcome_verdicts SET registration = nct_id WHERE registration IS NULL;

-- Format 1 copied only part of a decision. The rest is taken from its row.
UPDATE store.decisions d SET
    former_record_id = coalesce(former_record_id, record_id, ''),
    former_record_key = coalesce(former_record_key, record_key, ''),
    declared_nct_id = coalesce(declared_nct_id, (
        SELECT v.declared_nct_id FROM store.verdicts v WHERE (v.list_name, v.record_key) = (d.list_name, d.record_key)
    ), ''),
    fingerprint = coalesce(fingerprint, (
        SELECT content ->> 'fingerprint' FROM store.records r WHERE (r.list_name, r.record_key) = (d.list_name, d.record_key)
    ), ''),
    cells_digest = coalesce(cells_digest, md5(coalesce(record_key, title))), last_seen = coalesce(last_seen, ''),
    sheet = coalesce(sheet, ''), spot_check = coalesce(spot_check, ''), pair = coalesce(pair, ''),
    detail = coalesce(detail, '');
