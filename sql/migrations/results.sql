-- Fills what an earlier format did not store. Each statement leaves alone the rows that have it.
UPDATE store.runs SET read_options = json_object('encoding', coalesce(shape.encoding, 'utf-8'))
WHERE read_options IS NULL;
