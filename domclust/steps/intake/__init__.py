"""The inside of `ingest`: plan each file, read and parse what is new, merge it with what is stored, and commit."""
