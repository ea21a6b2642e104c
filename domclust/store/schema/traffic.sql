-- A log that was read, as far as it has grown. `options` and `skipped` are JSON; times are microseconds since 1970.
CREATE TABLE imports (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    source TEXT NOT NULL,
    format TEXT NOT NULL,
    options TEXT NOT NULL,
    arrived INTEGER NOT NULL,
    newest INTEGER,
    flows INTEGER NOT NULL,
    skipped TEXT NOT NULL
);
-- How far each read of a log got, by the content up to there, after decompression.
CREATE TABLE pieces (
    log INTEGER NOT NULL,
    length INTEGER NOT NULL,
    digest BLOB NOT NULL,
    lines INTEGER NOT NULL,
    header TEXT NOT NULL,
    marks BLOB NOT NULL,
    tail INTEGER NOT NULL
);
-- Files that need not be opened again while their size, times and inode stay the same.
CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT NOT NULL, log INTEGER NOT NULL) WITHOUT ROWID;
-- The options that were given for a named source, as JSON.
CREATE TABLE source_options (source TEXT PRIMARY KEY, options TEXT NOT NULL);

-- The live parts, each at bags/day=DAY/BATCH.parquet. `generation` is the newest of its connections'.
CREATE TABLE parts (
    batch TEXT NOT NULL,
    day TEXT NOT NULL,
    connections INTEGER NOT NULL,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    keyed INTEGER NOT NULL,
    PRIMARY KEY (batch, day)
);
-- Which imports gave a part its connections. One that gave it only flow rows has 0.
CREATE TABLE part_imports (
    batch TEXT NOT NULL,
    day TEXT NOT NULL,
    log INTEGER NOT NULL,
    connections INTEGER NOT NULL,
    PRIMARY KEY (batch, day, log)
);
-- The latest flow rows, each at flows/NAME.arrow, for requests that arrive after them.
CREATE TABLE flow_files (
    name TEXT PRIMARY KEY,
    log INTEGER NOT NULL,
    rows INTEGER NOT NULL,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL
);
-- Every stored domain and client, so that counting them does not take a scan.
CREATE TABLE traffic_names (kind TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (kind, name)) WITHOUT ROWID;
