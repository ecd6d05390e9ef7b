INSERT INTO studies FROM previous.studies
WHERE md5_number(nct_id) % 1000 < 1000 * ? OR nct_id IN (SELECT unnest(?::VARCHAR[]))
