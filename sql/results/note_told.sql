INSERT INTO store.told SELECT list_name, record_key, mark FROM store.alerts WHERE list_name = ?
