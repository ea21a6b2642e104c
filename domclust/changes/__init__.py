"""What changed since the last run.

Each detector takes the present and what it remembered last time, and returns its alerts and what to remember now.
"""
