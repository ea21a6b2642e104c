"""What a cluster's members share, in a line and as a pattern."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import median
from typing import Any

import polars as pl

from domclust.bags.domains import is_address, suffix_of
from domclust.clustering.patterns import Url, host_pattern, matched, url_patterns

Connection = dict[str, Any]
SHARED = 0.6
FLOW = ("bytes_up", "bytes_down", "duration")
COLUMNS = (
    *Url._fields,
    "scheme",
    "method",
    "content_type",
    "user_agent",
    "server_ip",
    "server_port",
    "client",
    "tls_fingerprint",
    "tls_issuer",
    "status",
    *FLOW,
)


@dataclass(frozen=True)
class ClusterCard:
    cluster: int
    size: int
    clients: int
    connections: int
    first_seen: datetime
    last_seen: datetime
    summary: str
    pattern: str  # a regular expression for `search --regex`
    match_inside: float  # the share of a sample of members with a URL that matches
    match_outside: float | None  # likewise of the other domains
    flow: dict[str, float | None]  # medians
    urls: list[str]
    members: list[str]  # from the most typical to the most borderline


def urls_of(connections: Sequence[Connection]) -> list[Url]:
    return list(dict.fromkeys(Url(*(row[name] for name in Url._fields)) for row in connections))


def best_pattern(urls: Sequence[Url], others: pl.DataFrame) -> tuple[str, float, float | None]:
    """The pattern that best tells `urls` from `others` (domain, text), and its match rates inside and outside."""
    scored: list[tuple[str, float, float | None]] = []
    for pattern in dict.fromkeys([*url_patterns(urls), host_pattern(urls)]):
        hits = others.filter(pl.col("text").str.contains(pattern))["domain"].n_unique()
        outside = round(hits / others["domain"].n_unique(), 4) if len(others) else None
        scored.append((pattern, round(matched(pattern, urls), 3), outside))
        if scored[-1][1] >= 0.75 and (outside or 0) <= 0.03:
            return scored[-1]
    return max(scored, key=lambda found: found[1] - 4 * (found[2] or 0))


def common(connections: Sequence[Connection], column: str, share: float = SHARED) -> Any:
    """The commonest value among those that at least this share of the domains have, or None."""
    counts = Counter(row[column] for row in connections if row[column] is not None)
    domains = Counter(value for _, value in {(row["domain"], row[column]) for row in connections})
    least = share * len({row["domain"] for row in connections})
    return next((value for value, _ in counts.most_common() if domains[value] >= least), None)


def flow_profile(connections: Sequence[Connection]) -> dict[str, float | None]:
    values = {name: [row[name] for row in connections if row[name] is not None] for name in FLOW}
    return {name: round(median(found), 3) if found else None for name, found in values.items()}


def flow_text(connections: Sequence[Connection]) -> str:
    profile = flow_profile(connections)
    sizes = [(profile[f"bytes_{way}"], way) for way in ("up", "down")]
    return ", ".join(f"{_bytes(size)} {way}" for size, way in sizes if size is not None)


def summary(connections: Sequence[Connection], pattern: str, inside: float) -> str:
    names = [
        {"domain": d, "kind": "addresses" if is_address(d) else f".{suffix_of(d)}"}
        for d in sorted({row["domain"] for row in connections})
    ]
    kind, port, agent = common(names, "kind"), common(connections, "server_port"), common(connections, "user_agent")
    method, server = common(connections, "method"), common(connections, "server_ip")
    parts = [
        " ".join(filter(None, [method, pattern if inside >= 0.5 else "varied URLs"])),
        kind if kind != "." and not pattern.startswith("//") else None,
        f"port {port}" if port not in (None, 80, 443) else None,
        common(connections, "content_type"),
        f"server {server}" if server else None,
        f"agent {agent[:30]}" if agent and not agent.startswith("Mozilla/") else None,
        flow_text(connections),
    ]
    return "; ".join(filter(None, parts))


def _bytes(size: float) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB" if size >= 2e3 else f"{size:.0f} B"
