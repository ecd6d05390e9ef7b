-- SQLite.
CREATE TABLE IF NOT EXISTS decisions (
    id INTEGER PRIMARY KEY,
    list_name TEXT NOT NULL, record_id TEXT NOT NULL,
    action TEXT NOT NULL, nct_id TEXT NOT NULL,
    decided_by TEXT NOT NULL, decided_at TEXT NOT NULL, note TEXT NOT NULL,
    title TEXT NOT NULL, declared_nct_id TEXT NOT NULL, record_key TEXT NOT NULL, fingerprint TEXT NOT NULL,
    cells_digest TEXT NOT NULL, undone_at TEXT,
    UNIQUE (list_name, record_key, decided_at, action, nct_id)
);
