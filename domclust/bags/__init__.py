"""Connections grouped into bags: host to domain, URL to tokens, the hierarchy and its samples."""
