"""The recorded verdicts as a frame: the analysts' log and the feeds together."""

from collections.abc import Collection
from datetime import UTC, datetime

import polars as pl

from domclust.store.feeds import live_feeds
from domclust.store.store import Store
from domclust.store.verdicts import VerdictLog
from domclust.verdicts.frame import COLUMNS, RANK, TIMES

LOGGED = [name for name in COLUMNS if name not in ("feed", "paths")]


def recorded(
    store: Store, columns: Collection[str] = COLUMNS, among: Collection[str] | pl.Series | None = None
) -> pl.DataFrame:
    """Every verdict that is not withdrawn, undone or expired, outranked ones too. `among` limits the domains."""
    log = VerdictLog(store)
    current = pl.col("expires").is_null() | (pl.col("expires") > datetime.now(UTC))
    feeds = (feed.filter(current) for feed in live_feeds(log).values())
    every = pl.concat([pl.LazyFrame(schema=COLUMNS), _logged(log, columns), *feeds], how="diagonal")
    if among is not None:
        wanted = pl.LazyFrame({"domain": among if isinstance(among, pl.Series) else list(among)}, {"domain": pl.String})
        every = every.join(wanted, on="domain", how="semi", maintain_order="left")
    return every.select(*columns).collect()


def in_force(verdicts: pl.DataFrame) -> pl.DataFrame:
    """For each name, the verdicts of its highest source. Only feeds can give more than one."""
    return verdicts.filter(RANK.min().over("name", "scope") == RANK)


def list_verdicts(store: Store, source: str | None = None, outranked: bool = False) -> pl.DataFrame:
    """By source, newest first. `domain` is the name judged, even a host, so that no reader can widen a verdict."""
    rows = recorded(store) if outranked else in_force(recorded(store))
    rows = rows.filter(source=str(source)) if source else rows
    rows = rows.sort(RANK, "batch", "name", "scope", descending=[False, True, False, False])
    first = ("verdict", "category", "source", "scope")
    return rows.select(pl.col("name").alias("domain"), *first, pl.exclude("name", "domain", "batch", *first))


def with_traffic(store: Store, listed: pl.DataFrame, sizes: bool) -> pl.DataFrame:
    """The listed verdicts on domains in the traffic, with `first_seen` and, if asked, the `size` of their cluster."""
    from domclust.steps import traffic

    facts = traffic.totals(store).select("domain", "first_seen")
    if sizes:
        from domclust.steps.cluster import cluster

        facts = facts.join(cluster(store).select("domain", "size"), on="domain", how="left")
    names = recorded(store, ("name", "domain")).unique().join(facts, on="domain").drop("domain")
    return listed.join(names, left_on="domain", right_on="name", maintain_order="left")


def _logged(log: VerdictLog, columns: Collection[str]) -> pl.LazyFrame:
    def decoded(name: str, array: str) -> pl.Series:
        kind = pl.String if COLUMNS[name] == pl.String else pl.Int64
        values: pl.Series = pl.Series(name, [array]).str.json_decode(pl.List(kind))[0].alias(name)
        return (values * 1_000_000 if name in TIMES else values).cast(COLUMNS[name])

    arrays = log.live_columns([name for name in LOGGED if name in {*columns, "domain", "source"}])
    return pl.LazyFrame([decoded(name, array) for name, array in arrays.items()]).filter(pl.col("source") != "skip")
