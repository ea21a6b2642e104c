-- The models that passed their checks. meta's "space" names the one in use.
CREATE TABLE models (id TEXT PRIMARY KEY, trained_at TEXT NOT NULL, facts TEXT NOT NULL);

-- What became of clusters: born, split (from `other`), merged (into `other`) or ended.
CREATE TABLE cluster_events (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    event TEXT NOT NULL,
    cluster INTEGER NOT NULL,
    other INTEGER,
    size INTEGER NOT NULL
);
