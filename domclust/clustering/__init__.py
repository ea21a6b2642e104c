"""Vectors to clusters: methods, lasting ids and descriptions."""
