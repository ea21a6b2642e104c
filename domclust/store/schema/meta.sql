-- Single facts about the store, as JSON.
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
