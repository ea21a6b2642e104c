"""The traits that a model sees in a connection, by family. Each is short, readable text or a bin's number.

Campaigns change their names and keep their habits, so most families give a shape (`a0:8` is a word of lower-case
letters and digits, about eight long) and none gives the text of the domain's own name.
"""

from dataclasses import dataclass

import polars as pl

PARTS = ("host", "path", "query", "request", "flow")
CLASSES = (("a", "[a-z]"), ("A", "[A-Z]"), ("0", "[0-9]"), ("_", "[^A-Za-z0-9]"), ("x", "^[0-9a-fA-F]{6,}$"))
KINDS: int = 2 ** len(CLASSES)
EXTENSION = r"\.[A-Za-z0-9]{1,5}$"
item = pl.element()


@dataclass(frozen=True)
class Family:
    part: str
    values: pl.Expr  # one value or a list for each connection; null where the log does not say
    weight: float = 1.0
    optional: bool = False  # whether logs differ in having it


def kind(text: pl.Expr) -> pl.Expr:
    """The character classes in a word, as a bit each."""
    bits = (text.str.contains(pattern).cast(pl.Int32) * 2**bit for bit, (_, pattern) in enumerate(CLASSES))
    return sum(bits, pl.lit(0, pl.Int32))


def length(text: pl.Expr) -> pl.Expr:
    return log_bin(text.str.len_bytes(), 1.5)


def shape(text: pl.Expr) -> pl.Expr:
    return length(text) * KINDS + kind(text)


def log_bin(number: pl.Expr, per_doubling: float, shift: float = 0.0) -> pl.Expr:
    return (number.cast(pl.Float32).clip(1).log(2) * per_doubling + shift).cast(pl.Int32)


def log_bins(number: pl.Expr, per_doubling: float) -> pl.Expr:
    """Two staggered bins, so that close numbers share at least one."""
    return pl.concat_list(2 * log_bin(number, per_doubling), 2 * log_bin(number, per_doubling, 0.5) + 1)


def joined(*values: pl.Expr) -> pl.Expr:
    return pl.concat_str(values, separator=" ")


def with_tokens(connections: pl.LazyFrame) -> pl.LazyFrame:
    """Add the tokens and shapes that several families share. A bare `/` says nothing, and counts as no path."""
    address = pl.col("domain").str.contains(r"^[0-9.]+$|:")
    route = pl.when(pl.col("path") != "/").then("path")
    return (
        connections.with_columns(
            address=address,
            name=pl.when(~address).then(pl.col("domain").str.split(".").list.first()),
            labels=pl.col("host").str.strip_suffix(pl.col("domain")).str.split(".").list.filter(item != ""),
            route=route,
            segments=route.str.slice(1).str.split("/").list.head(24),
            extension=pl.when(route.is_not_null()).then(route.str.extract(EXTENSION, 0).fill_null("")),
            parameters=pl.col("query").str.split("&").list.filter(item != "").list.head(24),
        )
        .with_columns(
            file=pl.col("segments").list.last(),
            stems=pl.col("route").str.slice(1).str.strip_suffix(pl.col("extension")).str.split("/").list.head(24),
            keys=pl.col("parameters").list.eval(item.str.splitn("=", 2).struct[0]),
            values=pl.col("parameters").list.eval(shape(item.str.splitn("=", 2).struct[1].fill_null(""))),
        )
        .with_columns(shapes=pl.col("stems").list.eval(shape(item)))
        .with_columns(kinds=pl.col("shapes").list.eval((item % KINDS).cast(pl.String)))
    )


def _families() -> dict[str, Family]:
    c = pl.col
    port = c("server_port").fill_null(pl.when(c("scheme") == "https").then(443).when(c("scheme") == "http").then(80))
    url_length = c("host").str.len_bytes() + c("path").str.len_bytes() + c("query").str.len_bytes().fill_null(0)
    network = pl.when("address").then("domain").otherwise("server_ip").str.extract(r"^\w+[.:]\w+", 0)
    return {
        "suffix": Family(
            "host", pl.when("address").then(pl.lit("")).otherwise(c("domain").str.strip_prefix(c("name")))
        ),
        "address": Family("host", c("address")),
        "name shape": Family("host", shape(c("name"))),
        "subdomain": Family("host", c("labels"), 1.3),
        "subdomain shape": Family("host", c("labels").list.eval(shape(item).cast(pl.String)).list.join(".")),
        "port": Family("host", port),
        "port kind": Family("host", joined(pl.when(port.is_in([80, 443])).then(port).otherwise(0), c("address"))),
        "network": Family("host", network),
        "server address": Family("host", c("server_ip"), optional=True),
        "client": Family("host", c("client"), 1.5),
        "clients": Family("host", log_bins(c("domain_clients"), 0.7)),
        "requests a client": Family("host", log_bins(c("domain_connections") / c("domain_clients"), 0.7)),
        "beacon": Family("host", pl.when(c("beacon") >= 0.5).then(log_bins(c("period"), 1))),
        "path": Family("path", c("path")),
        "path segment": Family("path", c("segments").list.filter(item != "")),
        "path word": Family(
            "path", c("route").str.head(160).str.extract_all("[A-Za-z][a-z]{2,}").list.eval(item.str.to_lowercase())
        ),
        "first segment": Family("path", c("segments").list.first()),
        "file": Family("path", pl.when(c("file") != "").then("file"), 1.4),
        "file in folders": Family(
            "path", joined(c("kinds").list.slice(0, c("kinds").list.len() - 1).list.join("/"), c("file"))
        ),
        "extension": Family("path", c("extension")),
        "depth": Family("path", joined(c("segments").list.len(), c("extension"), c("query").is_null())),
        "segment shape": Family("path", c("shapes")),
        "file shape": Family("path", joined(c("shapes").list.last(), c("extension"))),
        "path shape": Family("path", joined(c("kinds").list.join("/"), c("extension"))),
        "path length": Family("path", joined(length(c("route")), c("extension"))),
        "exact path length": Family("path", joined(c("route").str.len_bytes(), c("segments").list.len())),
        "parameter": Family("query", c("parameters")),
        "parameter name": Family("query", c("keys")),
        "parameter names": Family("query", c("keys").list.join("&")),
        "value shape": Family("query", c("values")),
        "query shape": Family("query", c("values").list.eval((item % KINDS).cast(pl.String)).list.join("&")),
        "query length": Family("query", joined(c("parameters").list.len(), length(c("query")))),
        "method": Family("request", c("method"), optional=True),
        "status": Family("request", c("status"), optional=True),
        "content type": Family("request", c("content_type"), optional=True),
        "user agent": Family("request", c("user_agent"), optional=True),
        "request kind": Family(
            "request",
            joined(
                c("method"),
                c("segments").list.len().fill_null(0),
                c("extension").fill_null(""),
                c("content_type").fill_null(""),
            ),
            optional=True,
        ),
        "TLS fingerprint": Family("request", c("tls_fingerprint"), 1.5, optional=True),
        "TLS issuer": Family("request", c("tls_issuer"), optional=True),
        "bytes up": Family("flow", log_bins(c("bytes_up"), 1), optional=True),
        "exact bytes up": Family("flow", log_bins(c("bytes_up"), 6), optional=True),
        "header bytes": Family(
            "flow", log_bin(c("bytes_up") - url_length.fill_null(c("host").str.len_bytes()), 12), optional=True
        ),
        "bytes down": Family("flow", log_bins(c("bytes_down"), 0.5), optional=True),
        "exact bytes down": Family("flow", log_bins(c("bytes_down"), 4), optional=True),
        "bytes up and down": Family(
            "flow", log_bin(c("bytes_up"), 2) * 100 + log_bin(c("bytes_down"), 1), optional=True
        ),
        "duration": Family("flow", log_bin(c("duration") * 100 + 1, 0.7), optional=True),
        "packets": Family(
            "flow",
            pl.concat_list(2 * log_bin(c("packets_up") + 1, 1), 2 * log_bin(c("packets_down") + 1, 1) + 1),
            optional=True,
        ),
        "TCP flags": Family(
            "flow",
            joined(
                c("protocol"), *(c(flag) > 0 for flag in ("synack_down", "rst_up", "rst_down", "fin_up", "fin_down"))
            ),
            0.5,
            optional=True,
        ),
    }


FAMILIES = _families()
