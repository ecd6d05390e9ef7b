-- A row, and after it the others of its trial.
FROM store.grouped WHERE trial_group = (SELECT trial_group FROM store.groups WHERE list_name = $1 AND record_key = $2)
ORDER BY (list_name, record_key) <> ($1, $2), list_name, row_number
