INSERT INTO studies BY NAME FROM previous.studies
WHERE nct_id NOT IN (SELECT unnest(list_append(retired_ids, nct_id)) FROM studies) AND (? OR nct_id IN (FROM listed))
