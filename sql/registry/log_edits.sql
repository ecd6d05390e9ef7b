INSERT INTO edits
SELECT (SELECT coalesce(max(number), 0) + 1 FROM edits), ?, nct_id
FROM studies now FULL JOIN previous.studies old USING (nct_id) WHERE old.content_hash IS DISTINCT FROM now.content_hash
