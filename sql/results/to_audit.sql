-- Each row with its study, and with the rows of its trial that are registrations.
SELECT g.record_key, g.nct_id, list([other.list_name, other.record_key] ORDER BY other.list_name, other.row_number)
    FILTER (other.record_key IS NOT NULL) AS registrations
FROM store.grouped g
LEFT JOIN store.grouped other ON other.trial_group = g.trial_group AND g.is_paper AND NOT other.is_paper
WHERE g.list_name = ? GROUP BY g.record_key, g.nct_id, g.row_number ORDER BY g.row_number
