DELETE FROM store.runs
WHERE run_id IN (SELECT run_id FROM store.runs WHERE list_name = ? ORDER BY run_id DESC OFFSET ?)
