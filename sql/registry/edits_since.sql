SELECT DISTINCT nct_id FROM edits WHERE number >= (SELECT max(number) FROM edits SEMI JOIN wanted ON since = key)
