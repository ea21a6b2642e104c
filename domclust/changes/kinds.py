"""The types of alert, most urgent first, with their severity."""

from enum import StrEnum


class Severity(StrEnum):
    high = "high"
    medium = "medium"
    low = "low"
    info = "info"


TYPES = {
    "malicious_domain": Severity.high,
    "new_client": Severity.high,
    "verdict_flipped": Severity.medium,
    "feed_contradiction": Severity.medium,
    "behaviour_changed": Severity.medium,
    "model_rejected": Severity.medium,
    "new_cluster": Severity.low,
    "growing_cluster": Severity.low,
    "new_domain": Severity.info,
}
