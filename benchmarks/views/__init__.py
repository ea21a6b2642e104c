"""The report in a browser and the review in a terminal. The tests use the same two drivers."""
