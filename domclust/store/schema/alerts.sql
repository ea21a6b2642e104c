-- `details` is a JSON object whose keys depend on the type. Ids only rise, so that a reader can ask for those after one.
CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, type TEXT NOT NULL, message TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX alerts_by_type ON alerts (type, id);
