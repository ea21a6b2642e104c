"""The stored connections that match an analyst's question, streamed."""

import ipaddress
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import polars as pl

from domclust.bags.domains import is_address, normalise_host
from domclust.bags.names import NETWORK, Name
from domclust.bags.nesting import FLAT
from domclust.errors import DomclustError, UsageError
from domclust.logs.values import by_value
from domclust.steps import traffic
from domclust.steps.files import reading, warn_of_lines
from domclust.steps.observer import SILENT, Observer
from domclust.store.store import Store
from domclust.verdicts.feeds import read_feed
from domclust.verdicts.tables import names_frame

HOST = pl.when(pl.col("host").str.contains(":", literal=True)).then(pl.format("[{}]", "host")).otherwise("host")
QUERY = "?" + pl.col("query")
URL = pl.concat_str(pl.col("scheme") + "://", HOST, "path", QUERY, ignore_nulls=True)
NO_MATCH = pl.DataFrame(schema=FLAT).with_columns(url=URL)


@dataclass(frozen=True)
class Query:
    """A connection must go to one of the domains, hosts and servers, and match one value of each other field."""

    domains: Sequence[str] = ()
    hosts: Sequence[Name] = ()
    servers: Sequence[str] = ()  # addresses or networks
    clients: Sequence[str] = ()  # names, addresses or networks
    users: Sequence[str] = ()
    urls: Sequence[str] = ()  # regular expressions
    action: str | None = None
    since: datetime | None = None
    until: datetime | None = None


def search(store: Store, query: Query, columns: Sequence[str] = tuple(FLAT)) -> Iterator[pl.DataFrame]:
    """Chunks of flat connections, day by day, each with its `url`. Fewer `columns` are read sooner."""
    if query.since and query.until and query.since > query.until:
        raise UsageError("--since is later than --until.")
    wanted = _condition(query)
    needed = list(dict.fromkeys((*columns, "time", *URL.meta.root_names(), *wanted.meta.root_names())))
    domains = None if query.servers else {*query.domains, *(host.domain for host in query.hosts)} or None
    since, until = (time.date() if time else None for time in (query.since, query.until))
    for chunk in traffic.connections(store, domains=domains, since=since, until=until, columns=needed):
        if len(found := chunk.filter(wanted)):
            yield found.sort("time", maintain_order=True).select(*columns, url=URL)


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
    hosts = [*map(Name._make, names.filter(scope="host").select(Name._fields).iter_rows())]
    return Query(whole, hosts, [*filter(is_address, whole)])


def who_reached(store: Store, query: Query, latest: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A row for each client and domain, most recent first; and the latest connections. Both are empty if none match."""
    keys = ("client", "address", "domain")
    blocked = pl.when(pl.count("blocked") > 0).then(pl.sum("blocked"))
    sums = (pl.sum("connections"), blocked, pl.min("first"), pl.max("last"))
    pairs, newest = [], []
    for chunk in search(store, query, ("time", "client", "client_ip", "domain", "action", "source")):
        rows = chunk.with_columns(
            address=pl.when(pl.col("client_ip") != pl.col("client")).then("client_ip"),
            connections=pl.lit(1, pl.Int64),
            blocked=(pl.col("action") == "blocked").cast(pl.Int64),
            first="time",
            last="time",
        )
        pairs.append(rows.group_by(keys).agg(sums))
        newest.append(chunk[range(max(len(chunk) - latest, 0), len(chunk))])  # a copy: a slice would keep the chunk
    if not pairs:
        return pl.DataFrame(), pl.DataFrame()
    added = pl.concat(pairs).group_by(keys).agg(sums)
    return added.sort("last", *keys, descending=True), pl.concat(newest).sort("time").tail(latest)


def _condition(query: Query) -> pl.Expr:
    destinations = [
        *([pl.col("domain").is_in(query.domains)] if query.domains else []),
        *([pl.col("host").is_in([host.name for host in query.hosts])] if query.hosts else []),
        *([_among(query.servers, "server_ip", "host")] if query.servers else []),
    ]
    users, user = [name.lower() for name in query.users], pl.col("user").str.to_lowercase()
    bare_user = user.str.replace_all(r"^.*\\|@.*$", "")  # logs write DOMAIN\name, or name@domain
    conditions = [
        pl.any_horizontal(destinations) if destinations else None,
        _among(query.clients, "client", "client_ip", "device") if query.clients else None,
        user.is_in(users) | bare_user.is_in(users) if users else None,
        pl.any_horizontal(map(_url_matches, query.urls)) if query.urls else None,
        pl.col("action") == query.action if query.action else None,
        pl.col("time") >= query.since if query.since else None,
        pl.col("time") <= query.until if query.until else None,
    ]
    return pl.all_horizontal(pl.lit(True), *(condition for condition in conditions if condition is not None))


def _among(values: Sequence[str], *columns: str) -> pl.Expr:
    """Whether a column holds one of the values, or an address in one of the networks among them."""
    try:
        networks = [ipaddress.ip_network(value, strict=False) for value in values if NETWORK.fullmatch(value)]
    except ValueError as error:
        raise UsageError(f"{error}.") from None
    exact = {text for value in values for text in (value.lower(), normalise_host(value))}

    def matches(text: str) -> bool:
        inside = networks and is_address(text) and any(ipaddress.ip_address(text) in each for each in networks)
        return bool(inside) or text.lower() in exact

    return pl.any_horizontal(by_value(pl.col(column), matches, pl.Boolean) for column in columns)


def _url_matches(regex: str) -> pl.Expr:
    try:
        pl.Series([""]).str.contains(regex)
    except pl.exceptions.ComputeError as error:
        raise UsageError(f"{regex!r} is not a regular expression: {str(error).splitlines()[-1]}") from None
    # Where only the host is known, a pattern may still count on the slashes around it.
    text = pl.concat_str(pl.col("scheme") + ":", "//" + HOST, pl.col("path").fill_null("/"), QUERY, ignore_nulls=True)
    return text.str.contains(regex)
