-- A study leaves if the API was asked for it and did not send it, or if a fetched one has taken over its number.
DELETE FROM studies WHERE nct_id NOT IN (SELECT nct_id FROM staged_studies) AND (
    nct_id IN (FROM gone) OR nct_id IN (SELECT upper(id_value) FROM staged_id_information WHERE id_source = 'nct_alias')
)
