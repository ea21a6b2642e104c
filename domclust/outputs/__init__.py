"""What leaves the store: the report and the exports."""
