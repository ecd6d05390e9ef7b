-- The studies, with the fields of a document.
SELECT nct_id, coalesce(official_title, '') AS title, coalesce(brief_title, '') AS short_title,
    coalesce(COLUMNS(['acronym', 'sponsor', 'study_type', 'status', 'phase', 'summary', 'criteria', 'sex']), ''),
    [one FOR one IN [source] || collaborators IF one IS NOT NULL] AS collaborators, officials AS investigators,
    [{name: coalesce(one.name, ''), city: coalesce(one.city, ''), status: one.status} FOR one IN places] AS places,
    identifiers, publications, sites, site_investigators, start_date, completion_date, enrollment, conditions, keywords,
    interventions, other_names, arms, outcomes, youngest_years, oldest_years, registered_on, content_hash,
    []::VARCHAR[] AS other_titles, '' AS spelt_out, '' AS abstract, NULL::INTEGER AS published
FROM studies
