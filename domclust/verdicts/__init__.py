"""From a few verdicts to many: propagation, confidence and the review queue."""
