"""What the page may say of URLs, clients and internal names.

Paths and queries hold reset links, tokens and addresses, so text is kept only where it is plainly no one's own.
"""

import polars as pl

from domclust.bags.domains import is_internal

COMMON = 3  # a word is no one's own once this many clients have asked this many domains for it
LONGEST = 160
WORD = r"^[a-z_-]{1,16}$"
SCRIPTS = "php|aspx?|jsp|cgi"
EXTENSION = (
    rf"\.(?:{SCRIPTS}|html?|js|css|json|xml|txt|png|gif|jpe?g|webp|svg|ico|woff2?|swf|jar|pdf|docx?|xlsx?|zip|gz|cab|"
    r"exe|dll|msi|bin|dat|sh|ps1|crl|crt|mp4)$"
)


def legible(text: pl.Expr) -> pl.Expr:
    """Cut to length, and without the control and direction marks that could disguise it."""
    cut = pl.when(text.str.len_chars() > LONGEST).then(text.str.head(LONGEST) + "…").otherwise(text)
    return cut.str.replace_all(r"\p{C}", "\ufffd")


def raw_urls(connections: pl.DataFrame) -> pl.Series:
    url = pl.concat_str("host", "path", pl.lit("?") + pl.col("query"), ignore_nulls=True)
    return connections.select(legible(url)).to_series()


def url_shapes(connections: pl.DataFrame) -> pl.Series:
    """Such as /gate.php?id={hex:32}, for each row of domain, client, path and query. Null where no path is known."""
    text, token = pl.concat_str("path", pl.lit("?") + pl.col("query"), ignore_nulls=True), pl.col("token")
    tokens = (
        connections.with_row_index()
        .drop_nulls("path")
        .select("index", "domain", "client", token=text.str.extract_all(r"[/?&=]|[^/?&=]+").list.head(24))
        .explode("token")
        .with_columns(stem=token.str.replace(EXTENSION, ""), before=token.shift(1), after=token.shift(-1))
    )
    stem = pl.col("stem")
    domains, clients = (pl.n_unique(name).over("stem") for name in ("domain", "client"))
    script = token.str.contains(rf"\.(?:{SCRIPTS})$") & (domains > 1)
    in_path = (token == "?").cum_sum().over("index") == 0
    folder = in_path & (pl.col("before") == "/") & (script | ((domains >= COMMON) & (clients >= COMMON)))
    key = pl.col("before").is_in(["?", "&"]) & (pl.col("after") == "=")
    kept = token.is_in(["/", "?", "&", "="]) | (stem.str.contains(WORD) & (folder | key))
    shown = pl.when(kept).then(token).otherwise(_shape(stem) + token.str.strip_prefix(stem))
    shapes = tokens.select("index", shape=shown).group_by("index").agg(pl.col("shape").str.join())
    rows = connections.select(index=pl.int_range(pl.len(), dtype=pl.UInt32))
    return rows.join(shapes, on="index", how="left", maintain_order="left").select(legible(pl.col("shape")))["shape"]


def client_names(clients: pl.DataFrame, reveal: bool) -> pl.Series:
    """For clients in the order of their first request. A number owes nothing to the name, so no guess undoes it."""
    pseudonym = pl.format("client-{}", pl.int_range(1, pl.len() + 1))
    return clients.select(pl.format("{} ({})", legible(pl.col("client")), pseudonym) if reveal else pseudonym)[:, 0]


def domain_names(domains: pl.Series, clients: pl.Series) -> pl.Series:
    """Internal names tell of the network and its people, and a client may be a server too."""
    hidden = pl.Series([is_internal(name) for name in domains], dtype=pl.Boolean) | domains.is_in(clients.implode())
    return pl.select(pl.when(hidden).then(pl.format("internal-{}", pl.lit(hidden.cum_sum()))).otherwise(domains))[:, 0]


def _shape(text: pl.Expr) -> pl.Expr:
    length = text.str.len_chars()
    return (
        pl.when(text.str.contains(r"^[0-9]+$"))
        .then(pl.lit("{number}"))
        .when(text.str.contains(r"^[0-9a-fA-F]{8,}$"))
        .then(pl.concat_str(pl.lit("{hex:"), length, pl.lit("}")))
        .when(text.str.contains(r"^[A-Za-z_-]{1,16}$"))
        .then(pl.lit("{word}"))
        .otherwise(pl.lit("{text}"))
    )
