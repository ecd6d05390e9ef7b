FROM store.runs QUALIFY run_id = max(run_id) OVER (PARTITION BY list_name)
