"""Why two domains are alike: each kind of trait that they share, with how far their similarity falls without it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from domclust.clustering.cards import Connection, common, flow_text, urls_of
from domclust.clustering.patterns import host_pattern, matched, url_patterns
from domclust.embedding.families import FAMILIES
from domclust.embedding.points import Points

LEAST_FALL = 0.005
BY_PART = {"host": "host name", "path": "URL", "query": "URL", "request": "request", "flow": "flow"}
BY_NAME = {
    "port": "port",
    "port kind": "port",
    "network": "server",
    "server address": "server",
    "client": "client",
    "clients": "prevalence",
    "requests a client": "prevalence",
    "beacon": "timing",
    "user agent": "user agent",
    "TLS fingerprint": "TLS",
    "TLS issuer": "TLS",
}
KINDS = np.array([BY_NAME.get(name, BY_PART[family.part]) for name, family in FAMILIES.items()])
SHOWN = {
    "port": ("server_port",),
    "server": ("server_ip",),
    "client": ("client",),
    "user agent": ("user_agent",),
    "TLS": ("tls_fingerprint", "tls_issuer"),
    "request": ("method", "status", "content_type"),
}
UNSHOWN = {"server": "the same network", "prevalence": "about as much used", "timing": "regular calls"}


def falls(points: Points, first: int, second: int) -> dict[str, float]:
    """For each kind, the fall in similarity when the traits of that kind that both have are taken from the first.

    Only the exact half of the similarity is recomputed; the learnt half is held as it is.
    """
    left, right = points.traits[[first]], points.traits[[second]]
    shared, here, there = np.intersect1d(left.indices, right.indices, return_indices=True)
    left, right, kinds = left.data[here], right.data[there], KINDS[points.families[shared]]
    found = {}
    for kind in np.unique(kinds).tolist():
        gone = kinds == kind
        length = np.sqrt(max(1 - left[gone] @ left[gone], 1e-6))
        found[kind] = float(left @ right - left[~gone] @ right[~gone] / length) / 2
    return found


def shared_traits(falls: dict[str, float], both: Sequence[Connection], most: int = 3) -> list[dict[str, Any]]:
    """The kinds that matter most, each with a readable example from the two domains' sampled connections."""
    kinds = sorted((kind for kind in falls if falls[kind] >= LEAST_FALL), key=lambda kind: -falls[kind])[:most]
    return [{"trait": kind, "value": _example(kind, both), "fall": round(falls[kind], 3)} for kind in kinds]


def _example(kind: str, both: Sequence[Connection]) -> str:
    urls = urls_of(both)
    if kind == "URL":
        return next((pattern for pattern in url_patterns(urls) if matched(pattern, urls) == 1), "similar shapes")
    if kind == "host name":
        return pattern if matched(pattern := host_pattern(urls), urls) == 1 else "similar shapes"
    if kind == "flow":
        return flow_text(both) or "similar durations"
    values = [str(value) for column in SHOWN.get(kind, ()) if (value := common(both, column, 1)) is not None]
    return " ".join(values) or UNSHOWN.get(kind, "similar")
