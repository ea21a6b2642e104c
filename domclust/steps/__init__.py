"""The Python API: plain functions that join the algorithms to a store."""
