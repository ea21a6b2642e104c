"""A bounded sample of each domain's connections, in which one odd request among a million survives."""

import polars as pl

SAMPLE_SIZE = 32
RARE = 0.01


def lot() -> pl.Expr:
    """A number in [0, 1) that looks random, and is the same for a connection wherever and whenever it is drawn."""
    mixed = pl.col("time").dt.epoch("us").cast(pl.UInt64) + pl.col("line").cast(pl.UInt64) * 1_000_003
    for odd in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        mixed = mixed * pl.lit(odd, pl.UInt64)
        mixed = mixed.xor(mixed // (1 << 32))
    return (mixed % (1 << 24)).cast(pl.Float32) / (1 << 24)


def url_shape() -> pl.Expr:
    """A number shared by requests that look alike: in method, depth, kind of file and rough lengths."""
    path, query = pl.col("path"), pl.col("query")
    traits = (
        pl.col("method") != "GET",
        pl.col("status") // 100,
        path.str.count_matches("/", literal=True),
        path.str.ends_with(".php") | path.str.ends_with(".exe"),
        path.str.len_bytes().bitwise_leading_zeros(),
        query.str.len_bytes().bitwise_leading_zeros(),
    )
    shape = pl.lit(0, pl.UInt32)
    for trait in traits:
        shape = shape * 32 + trait.cast(pl.UInt32, strict=False).fill_null(0) % 32
    return shape


def pick(rows: pl.DataFrame, size: int) -> pl.DataFrame:
    """The `row` numbers of at most `size` rows a `group`, each with its `rank` and whether its shape is `rare`.

    Three draws run side by side: of URL shapes, of clients (`pair`) and of all rows. A row's turn is its expected place
    in the earliest draw that it takes part in, so any first few ranks are a fair sample too.
    """
    rows = rows.with_row_index("row").with_columns(kind=pl.col("group").cast(pl.UInt64) * (1 << 32) + pl.col("shape"))
    rows = rows.with_columns(
        pl.col("kind", "pair").is_first_distinct().name.prefix("new_"), alike=pl.len().over("kind")
    )
    rows = rows.with_columns(
        pl.col("new_kind", "new_pair").sum().over("group").name.suffix("s"), all=pl.len().over("group")
    )
    draws = (pl.when(f"new_{key}").then(f"new_{key}s") for key in ("kind", "pair"))
    rare = pl.col("new_kind") & (pl.col("alike") <= RARE * pl.col("all"))
    turn = pl.col("lot") * pl.min_horizontal(*draws, "all")
    drawn = rows.select("row", "group", turn=turn, rare=rare).filter(pl.col("turn") < 2 * size + 16)
    ranked = drawn.sort("group", "turn", "row").with_columns(rank=pl.int_range(pl.len(), dtype=pl.Int32).over("group"))
    return ranked.filter(pl.col("rank") < size).select("row", "rank", "rare").sort("row")


def depths(samples: pl.DataFrame, size: int) -> pl.DataFrame:
    """How many ranks to read from each of a domain's samples, drawn from so many `connections`, to get `size` rows."""
    held = pl.col("connections").clip(upper_bound=SAMPLE_SIZE).sort()
    depth = ((size - held.cum_sum() + held) / (pl.len() - pl.int_range(pl.len()))).max().ceil()
    return samples.group_by("domain").agg(depth=depth.cast(pl.Int32))
