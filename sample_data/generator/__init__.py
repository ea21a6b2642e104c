"""A seeded, invented company network, and the logs that its sensors would write."""
