-- Rows that are copies of one publication or registration, in any list, and why
SELECT publication_group, list_name, record_id, title, group_reason FROM links
QUALIFY count(*) OVER (PARTITION BY publication_group) > 1 ORDER BY publication_group, list_name, row_number
