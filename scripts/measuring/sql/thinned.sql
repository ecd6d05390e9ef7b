DELETE FROM studies WHERE md5_number(nct_id) % 1000 >= 1000 * ? AND nct_id NOT IN (SELECT unnest(?::VARCHAR[]))
