"""Cluster the domains in proxy logs, and spread a few analyst verdicts to the rest."""
