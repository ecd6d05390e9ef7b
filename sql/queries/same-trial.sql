-- Rows that share their trial with another row, in any list, and why
SELECT trial_group, list_name, record_id, title, group_reason FROM links
QUALIFY count(*) OVER (PARTITION BY trial_group) > 1 ORDER BY trial_group, list_name, row_number
