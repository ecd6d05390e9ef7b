-- Turns the staged rows of the studies that are due, from a dump or from the API, into one row for each study.
-- Lists are sorted because neither source keeps an order, and the content hash must not depend on one.
CREATE TEMP TABLE assembled AS WITH
ids AS (
    SELECT nct_id,
        members(list(line(id_value)) FILTER (coalesce(id_source, id_type, '') <> 'nct_alias')) AS identifiers,
        members(list(upper(id_value)) FILTER (coalesce(id_source, id_type) = 'nct_alias')) AS retired_ids
    FROM due_id_information GROUP BY nct_id
),
eligibility AS (
    SELECT nct_id, max(prose(criteria)) AS criteria, max(constant(gender).replace('BOTH', 'ALL')) AS sex,
        max(years(minimum_age)) AS youngest_years, max(years(maximum_age)) AS oldest_years
    FROM due_eligibilities GROUP BY nct_id
),
summary AS (
    SELECT nct_id, max(paragraph(description)) AS summary
    FROM due_brief_summaries GROUP BY nct_id
),
outcome AS (
    SELECT nct_id, list_sort(list({
        role: CASE WHEN lower(outcome_type) IN ('primary', 'secondary') THEN lower(outcome_type) ELSE 'other' END,
        measure: line(measure), time_frame: line(time_frame), description: left(paragraph(description), 500)
    })) AS outcomes
    FROM due_design_outcomes WHERE line(measure) IS NOT NULL GROUP BY nct_id
),
condition AS (
    SELECT nct_id, members(list(line(name))) AS conditions
    FROM due_conditions GROUP BY nct_id
),
keyword AS (
    SELECT nct_id, members(list(line(name))) AS keywords
    FROM due_keywords GROUP BY nct_id
),
intervention AS (
    SELECT nct_id, members(list(line(name))) AS interventions
    FROM due_interventions GROUP BY nct_id
),
other_name AS (
    SELECT other.nct_id, list_sort(list({intervention: line(main.name), name: line(other.name)})) AS other_names
    FROM due_intervention_other_names other
    LEFT JOIN due_interventions main ON main.nct_id = other.nct_id AND main.id = other.intervention_id
    WHERE line(other.name) IS NOT NULL GROUP BY other.nct_id
),
sponsor AS (
    SELECT nct_id, max(line(name)) FILTER (lower(lead_or_collaborator) = 'lead') AS sponsor,
        members(list(line(name)) FILTER (lower(lead_or_collaborator) IS DISTINCT FROM 'lead')) AS collaborators
    FROM due_sponsors GROUP BY nct_id
),
official AS (
    SELECT nct_id, members(list(line(name))) AS officials
    FROM due_overall_officials GROUP BY nct_id
),
site AS (
    SELECT nct_id, members(list(line(concat_ws(', ', name, city, state, country)))) AS sites,
        members(list({name: line(name), city: line(city), status: constant(status)})) AS places
    FROM due_facilities GROUP BY nct_id
),
site_investigator AS (
    SELECT person.nct_id, members(list({site: line(place.name), name: line(person.name)})) AS site_investigators
    FROM due_facility_investigators person
    LEFT JOIN due_facilities place ON place.nct_id = person.nct_id AND place.id = person.facility_id
    WHERE line(person.name) IS NOT NULL GROUP BY person.nct_id
),
arm AS (
    SELECT nct_id, members(list(line(title))) AS arms FROM due_design_groups GROUP BY nct_id
),
reference AS (
    -- Background reading is about other trials, so it is no evidence for this one.
    SELECT nct_id, members(list('PMID:' || pmid) || list(
        'DOI:' || nullif(rtrim(lower(regexp_extract(citation, '\b10\.\d{4,9}/[^\s;,|"]+(?:;2(?:-[\w#])?)?')), '.)'), '')
    )) AS publications
    FROM due_study_references WHERE lower(coalesce(reference_type, '')) NOT IN ('background', 'reference')
    GROUP BY nct_id
),
study AS (
    SELECT nct_id, line(brief_title) AS brief_title, line(official_title) AS official_title, line(acronym) AS acronym,
        regexp_replace(constant(study_type), '_PATIENT_REGISTRY$', '') AS study_type,
        replace(constant(overall_status), 'UNKNOWN_STATUS', 'UNKNOWN') AS status,
        CASE WHEN constant(phase) IN ('N_A', 'NOT_APPLICABLE') THEN 'NA'
            ELSE replace(replace(constant(phase), 'PHASE_', 'PHASE'), '_PHASE2', '/PHASE2').replace('_PHASE3', '/PHASE3')
        END AS phase,
        try_cast(start_date AS DATE) AS start_date, try_cast(completion_date AS DATE) AS completion_date,
        try_cast(study_first_submitted_date AS DATE) AS registered_on,
        try_cast(enrollment AS INTEGER) AS enrollment, line(source) AS source,
        sponsor, summary, criteria, sex, youngest_years, oldest_years,
        coalesce(COLUMNS([
            'identifiers', 'retired_ids', 'publications', 'conditions', 'keywords', 'interventions', 'other_names',
            'outcomes', 'collaborators', 'officials', 'sites', 'places', 'arms', 'site_investigators'
        ]), [])
    FROM due_studies
    LEFT JOIN ids USING (nct_id) LEFT JOIN eligibility USING (nct_id) LEFT JOIN summary USING (nct_id)
    LEFT JOIN outcome USING (nct_id) LEFT JOIN condition USING (nct_id) LEFT JOIN keyword USING (nct_id)
    LEFT JOIN intervention USING (nct_id) LEFT JOIN other_name USING (nct_id) LEFT JOIN sponsor USING (nct_id)
    LEFT JOIN official USING (nct_id) LEFT JOIN site USING (nct_id) LEFT JOIN reference USING (nct_id)
    LEFT JOIN arm USING (nct_id) LEFT JOIN site_investigator USING (nct_id)
)
SELECT *, md5(study::VARCHAR) AS content_hash FROM study
