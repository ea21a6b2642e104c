"""The stored connections that match an analyst's question, streamed."""

import ipaddress
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import polars as pl

from domclust.bags.domains import is_address, normalise_host
from domclust.errors import DomclustError, UsageError
from domclust.steps import traffic
from domclust.steps.files import reading, warn_of_lines
from domclust.steps.names import to_name
from domclust.steps.observer import SILENT, Observer
from domclust.store.store import Store
from domclust.verdicts.feeds import read_feed
from domclust.verdicts.tables import names_frame

HOST = pl.when(pl.col("host").str.contains(":", literal=True)).then(pl.format("[{}]", "host")).otherwise("host")
URL = pl.concat_str(pl.col("scheme") + "://", HOST, "path", "?" + pl.col("query"), ignore_nulls=True)


@dataclass(frozen=True)
class Query:
    """A connection must go to one of the domains, hosts and servers, and match one value of each other field."""

    domains: Sequence[str] = ()
    hosts: Sequence[str] = ()
    servers: Sequence[str] = ()  # addresses or networks
    clients: Sequence[str] = ()  # names, addresses or networks
    users: Sequence[str] = ()
    urls: Sequence[str] = ()  # regular expressions
    action: str | None = None
    since: datetime | None = None
    until: datetime | None = None


def search(store: Store, query: Query) -> Iterator[pl.DataFrame]:
    """Chunks of flat connections, each with its `url`."""
    if query.since and query.until and query.since > query.until:
        raise UsageError("--since is later than --until.")
    hosts = [to_name(text) for text in query.hosts]
    destinations = [
        *([pl.col("domain").is_in(query.domains)] if query.domains else []),
        *([pl.col("host").is_in([host.name for host in hosts])] if hosts else []),
        *([_among(query.servers, "server_ip", "host")] if query.servers else []),
    ]
    # Windows logs a user as DOMAIN\name, and others as name@domain.
    user = pl.col("user").str.to_lowercase()
    users = [name.lower() for name in query.users]
    conditions = [
        pl.any_horizontal(destinations) if destinations else None,
        _among(query.clients, "client", "client_ip", "device") if query.clients else None,
        user.is_in(users) | user.str.replace_all(r"^.*\\|@.*$", "").is_in(users) if users else None,
        pl.any_horizontal(map(_url_matches, query.urls)) if query.urls else None,
        pl.col("action") == query.action if query.action else None,
        pl.col("time") >= query.since if query.since else None,
        pl.col("time") <= query.until if query.until else None,
    ]
    wanted = pl.all_horizontal(pl.lit(True), *(condition for condition in conditions if condition is not None))
    domains = {*query.domains, *(host.domain for host in hosts)} if destinations and not query.servers else None
    since, until = (time.date() if time else None for time in (query.since, query.until))
    for chunk in traffic.connections(store, domains=domains, since=since, until=until):
        if len(found := chunk.filter(wanted)):
            yield found.sort("time", maintain_order=True).insert_column(
                found.columns.index("host") + 1, URL.alias("url")
            )


def pattern_to_regex(pattern: str) -> str:
    """Any part of the URL, in any letter case. Only `*` is special, since `?` and `.` are in most URLs."""
    return "(?i)" + ".*".join(map(pl.escape_regex, pattern.split("*")))


def read_indicators(path: Path, observer: Observer = SILENT) -> Query:
    """A list or feed as destinations: a domain with its hosts, a URL by its host, an address as a server too."""
    with reading(path) as text:
        sheet = read_feed(text)
        names = names_frame(sheet["name"])
        if not names["name"].count():
            raise DomclustError("it holds no domain, host, address or URL.")
    warn_of_lines(sheet.filter(names["name"].is_null()), "entries that name no host", observer)
    whole = names.filter(scope="domain")["name"].to_list()
    return Query(whole, names.filter(scope="host")["name"].unique().to_list(), [*filter(is_address, whole)])


def who_reached(chunks: Iterable[pl.DataFrame], latest: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A row for each client and domain, most recent first; and the latest connections. Both are empty if none match."""
    pairs, newest = pl.DataFrame(), pl.DataFrame()
    for chunk in chunks:
        rows = chunk.select(
            "client",
            "domain",
            "user",
            first="time",
            last="time",
            connections=pl.lit(1, pl.Int64),
            blocked=(pl.col("action") == "blocked").cast(pl.Int64),
        )
        pairs = (
            pl.concat([pairs, rows], how="diagonal")
            .group_by("client", "domain")
            .agg(
                pl.max("user"),
                pl.min("first"),
                pl.max("last"),
                pl.sum("connections"),
                pl.when(pl.count("blocked") > 0).then(pl.sum("blocked")),
            )
        )
        newest = pl.concat([newest, chunk.tail(latest)], how="diagonal").sort("time").tail(latest)
    return (pairs.sort("last", "client", "domain", descending=[True, False, False]) if len(pairs) else pairs), newest


def _among(values: Sequence[str], *columns: str) -> pl.Expr:
    """Whether a column holds one of the values, or an address in one of the networks among them."""
    try:
        networks = [
            ipaddress.ip_network(value, strict=False) for value in values if re.fullmatch(r"[\da-fA-F.:]+/\d+", value)
        ]
    except ValueError as error:
        raise UsageError(f"{error}.") from None
    exact = [*{text for value in values for text in (value.lower(), normalise_host(value)) if text}]

    def inside(column: pl.Series) -> pl.Series:
        addresses = filter(is_address, column.drop_nulls().unique())
        return column.is_in([text for text in addresses if any(ipaddress.ip_address(text) in net for net in networks)])

    tests = [pl.col(columns).str.to_lowercase().is_in(exact)]
    return pl.any_horizontal(*tests, *([pl.col(columns).map_batches(inside, pl.Boolean)] if networks else []))


def _url_matches(regex: str) -> pl.Expr:
    try:
        pl.Series([""]).str.contains(regex)
    except pl.exceptions.ComputeError as error:
        raise UsageError(f"{regex!r} is not a regular expression: {str(error).splitlines()[-1]}") from None
    return URL.str.contains(regex)
