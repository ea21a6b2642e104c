"""`domains` for whole columns. Plain names and addresses, which are nearly all, never reach Python."""

from functools import cache, lru_cache

import polars as pl

from domclust.bags.domains import INTERNAL_SUFFIXES, domain_of, is_address, normalise_host, suffix_rules
from domclust.logs.values import by_value, on_distinct

OCTET = r"(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
IPV4 = rf"^{OCTET}(?:\.{OCTET}){{3}}$"
PLAIN = r"^(?:[a-z0-9_-]{1,63}\.){1,9}[a-z]{2,63}$"
SCHEME = r"^[A-Za-z][A-Za-z0-9+.-]*://"


def places(origins: pl.Series) -> pl.DataFrame:
    """The scheme, host, domain and port in texts like https://user@host:port, of which only the host is needed."""
    return on_distinct(origins, _places)


def addresses(texts: pl.Series) -> pl.Series:
    """In their canonical spelling. Null for what is no address."""
    text = pl.first()
    address = by_value(text, _address, pl.String, where=~text.str.contains(IPV4))
    return texts if texts.str.contains(IPV4).all() else texts.to_frame().select(address).to_series()


def _places(origins: pl.Series) -> pl.DataFrame:
    origin, host, tail = pl.col("origin"), pl.col("host"), pl.col("tail")
    rows = pl.DataFrame({"origin": origins}).with_columns(scheme=origin.str.extract(SCHEME, 0))
    rows = rows.with_columns(origin.str.strip_prefix(pl.col("scheme").fill_null("")).str.replace("(?s)^.*@", ""))
    odd = ~origin.str.contains(PLAIN) | (origin.str.len_bytes() > 253)
    rows = rows.with_columns(host=by_value(origin, normalise_host, pl.String, where=odd))
    rows = rows.with_columns(tail=host.str.extract(r"[^.]*\.[^.]*$", 0))
    tails, endings = _special()
    special = odd | tail.is_in(tails) | tail.str.strip_prefix(tail.str.extract(r"^[^.]*", 0)).is_in(endings)
    return rows.select(
        pl.col("scheme").str.strip_suffix("://").str.to_lowercase(),
        "host",
        domain=pl.when(special).then(by_value(pl.when(special).then(host), _domain, pl.String)).otherwise(tail),
        port=pl.when(odd).then(origin).str.extract(r"^(?:[^:]*|.*\]):([0-9]{1,5})$").cast(pl.Int64),
    )


@cache
def _special() -> tuple[pl.Series, pl.Series]:
    """The last two labels, and the last ones, after which a domain may be other than a host's last two labels."""
    names = [*suffix_rules(), *(f"*{suffix}" for suffix in INTERNAL_SUFFIXES)]
    tails = {".".join(name.lstrip("!").split(".")[-2:]) for name in names if "." in name}
    spelt = [tail if tail.isascii() else normalise_host(tail) for tail in tails]
    return pl.Series(spelt).implode(), pl.Series([tail[1:] for tail in tails if tail[0] == "*"]).implode()


_domain = lru_cache(1 << 17)(domain_of)


@lru_cache(1 << 17)
def _address(text: str) -> str | None:
    host = normalise_host(text)
    return host if host and is_address(host) else None
