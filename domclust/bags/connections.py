"""From parsed requests to connections: each with a domain, a client, a path and a query, and without secrets."""

import ipaddress
from collections.abc import Sequence

import polars as pl

from domclust.bags.hosts import addresses, places
from domclust.bags.secrets import without_secrets
from domclust.errors import DomclustError
from domclust.logs.tally import Tally
from domclust.logs.values import by_value

MAX_URL = 64 << 10
MAX_TOKENS = 1000
INBOUND = "inbound request"
PORTS = {"http": 80, "https": 443, "ftp": 21, "ws": 80, "wss": 443}
TUNNELS = ("tcp", "ssl", "tunnel")


def to_connections(requests: pl.DataFrame, tally: Tally, local_networks: Sequence[str] = ()) -> pl.DataFrame:
    rows = _split_url(requests)
    rows = tally.skip(rows, "URL over the limit", _too_long(rows))
    rows = _locate(rows.with_columns(addresses(rows["server_ip"])))
    rows = tally.skip(rows, "no host", pl.col("host").is_null())
    rows = rows.with_columns(
        *(without_secrets(rows[name]) for name in ("path", "query", "referrer")),
        client_ip=addresses(rows["client_ip"].fill_null(rows["client"])),
        logged_up="bytes_up",
        logged_down="bytes_down",
    )
    respelt = addresses(rows["client"]) if rows["client"].str.contains(":", literal=True).any() else None
    rows = rows.with_columns(client=pl.coalesce("device", "user", respelt, "client", "client_ip"))
    rows = tally.skip(rows, "no client", pl.col("client").is_null())
    if local_networks:
        inside = [within(pl.col(end), local_networks) for end in ("client_ip", "server_ip")]
        rows = tally.skip(rows, INBOUND, ~inside[0] & inside[1])
    return rows


def within(address: pl.Expr, networks: Sequence[str]) -> pl.Expr:
    try:
        parsed = [ipaddress.ip_network(network, strict=False) for network in networks]
    except ValueError as error:
        raise DomclustError(f"In the settings, {error}. Write a network like 10.0.0.0/8.") from None
    return by_value(address, lambda text: any(ipaddress.ip_address(text) in network for network in parsed), pl.Boolean)


def _split_url(requests: pl.DataFrame) -> pl.DataFrame:
    """`origin` is what comes before the path: empty if the URL is only a path."""
    url = pl.col("url").str.splitn("?", 2).struct.rename_fields(["base", "rest"]).struct.unnest()
    rows = requests.with_columns(url)
    only_paths = rows["base"].str.starts_with("/").all()
    origin = pl.lit("") if only_paths else pl.col("base").str.extract(r"^(?:[A-Za-z][\w+.-]*://)?[^/#]*", 0)
    rows = rows.with_columns(origin=origin)
    if not only_paths:  # on the wire, a target without a scheme is a path, however odd, unless it is a tunnel's
        is_path = pl.col("on_wire") & pl.col("method").ne_missing("CONNECT") & ~pl.col("origin").str.contains("://")
        rows = rows.with_columns(origin=pl.when(is_path).then(pl.lit("")).otherwise("origin"))
    path = pl.coalesce("path", pl.col("base").str.strip_prefix(pl.col("origin")))
    query = pl.coalesce(pl.col("query").str.strip_prefix("?"), "rest")
    return rows.with_columns(path=path, query=query.replace("", None)).drop("url", "base", "rest")


def _too_long(rows: pl.DataFrame) -> pl.Expr:
    path, query = pl.col("path").fill_null(""), pl.col("query").fill_null("")
    length = path.str.len_bytes() + query.str.len_bytes()
    long = pl.when(length > MAX_TOKENS)
    tokens = long.then(path).str.count_matches("/", literal=True) + long.then(query).str.count_matches(
        "&", literal=True
    )
    return (length > MAX_URL) | (tokens > MAX_TOKENS)


def _locate(rows: pl.DataFrame) -> pl.DataFrame:
    """The host is the URL's, or else the Host header's, or else the server's address."""
    named = pl.col("origin").fill_null("") != ""
    fallback = pl.coalesce("host", pl.when(~named).then("server_ip"))
    found = places(rows.select(pl.when(named).then("origin").otherwise(fallback)).to_series())
    for other in (pl.col("host"), pl.when(~named).then("server_ip")):
        if len(lost := found["host"].is_null().arg_true()):
            retried = places(rows[lost].select(other).to_series())
            found = pl.DataFrame([column.scatter(lost, retried[column.name]) for column in found])
    rows = rows.with_columns(found.rename({"scheme": "named_scheme"}))

    scheme = pl.coalesce("named_scheme", by_value(pl.col("scheme"), str.lower, pl.String))
    connect = pl.col("method").eq_missing("CONNECT")
    tunnel = connect | pl.col("handshake") | scheme.is_in(TUNNELS).fill_null(False)
    # On the wire, only a request to a proxy names its host in the URL. The logged server is then that proxy.
    proxied = (connect | pl.col("named_scheme").is_not_null()) & pl.col("on_wire")
    usual_port = pl.when(tunnel).then(443).otherwise(scheme.replace_strict(PORTS, default=None))
    default_port = pl.when(pl.col("protocol").is_not_null()).then(usual_port)  # a bare list of URLs gets no feature
    path = pl.when(pl.col("path").str.starts_with("/")).then("path").otherwise("/" + pl.col("path"))
    return rows.with_columns(
        scheme=pl.when(tunnel).then(pl.lit("https")).otherwise(scheme),
        path=pl.when(~tunnel).then(path),
        query=pl.when(~tunnel).then("query"),
        server_ip=pl.when(~proxied).then("server_ip"),
        server_port=pl.coalesce(pl.when(~proxied).then("server_port"), "port", default_port).cast(pl.Int64),
    ).drop("origin", "named_scheme", "port", "on_wire")
