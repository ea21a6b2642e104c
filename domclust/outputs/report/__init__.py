"""The report: one HTML file that works offline and may leave the team."""
