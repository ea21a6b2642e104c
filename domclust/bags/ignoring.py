"""The ignore lists. They apply when traffic is read, so they cover what is stored and can be taken back."""

from collections.abc import Sequence

import polars as pl

from domclust.bags.connections import within
from domclust.bags.domains import domain_of, is_address, normalise_host
from domclust.errors import DomclustError


def not_ignored(domains: Sequence[str], clients: Sequence[str]) -> pl.Expr:
    """A domain covers the names under it. A client is a name, an address or a network."""
    ignored = pl.lit(False)
    if names := [_domain(text) for text in domains if text]:
        ignored |= ("." + pl.col("domain") + "/").str.contains_any([f".{name}/" for name in names])
    if clients:
        ignored |= pl.col("client").str.to_lowercase().is_in([client.lower() for client in clients])
    if networks := [client for client in clients if is_address(client.partition("/")[0])]:
        ignored |= within(pl.col("client_ip"), networks).fill_null(False)
    return ~ignored


def _domain(text: str) -> str:
    name = normalise_host(text.lstrip("*."))
    if name is None or domain_of(name) != name:
        remedy = (
            f"Only whole domains can be ignored: write {domain_of(name)}." if name else "Write it like example.com."
        )
        raise DomclustError(f"In the settings, ignore_domains has {text!r}, which is no domain. {remedy}")
    return name
