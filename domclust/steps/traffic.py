"""The one way to read stored traffic. The settings' ignore lists always apply.

Every function takes the same filters: `domains`; the days `since` and `until`, both included; and `after`, a
generation, for only what was added since.
"""

from collections.abc import Collection, Iterator, Sequence
from datetime import date

import polars as pl

from domclust.bags.ignoring import not_ignored
from domclust.bags.nesting import FLAT
from domclust.bags.sampling import SAMPLE_SIZE, depths, pick
from domclust.bags.summaries import add_up
from domclust.logs.columns import FLOW_FEATURES
from domclust.store.part_files import collect, read_parts, scan_file, scan_summaries
from domclust.store.parts import Part, live_parts, rewritten
from domclust.store.store import Store
from domclust.store.sweeping import start_reading

__all__ = ["connections", "hosts", "pairs", "rewritten", "sample", "totals"]

Names = Collection[str] | None


def totals(
    store: Store,
    *,
    domains: Names = None,
    since: date | None = None,
    until: date | None = None,
    after: int | None = None,
) -> pl.DataFrame:
    """A row a domain, sorted. A flow feature's sum is null where it was never logged."""
    kind = "pairs" if store.settings.ignore_clients else "totals"
    rows = _summary(store, _parts(store, since, until, after), kind, domains, after)
    sums = rows.group_by("domain").agg(add_up()).sort("domain")
    return collect(store.root, sums).select(
        "domain", "connections", "first_seen", "last_seen", "blocked", *FLOW_FEATURES
    )


def pairs(
    store: Store,
    *,
    domains: Names = None,
    since: date | None = None,
    until: date | None = None,
    after: int | None = None,
    clients: Names = None,
) -> pl.LazyFrame:
    """Which client reached which domain. A pair may repeat, and `clients` may be names or addresses."""
    rows = _summary(store, _parts(store, since, until, after), "pairs", domains, after)
    if clients is not None:
        rows = rows.filter(pl.col("client").is_in(list(clients)) | pl.col("client_ip").is_in(list(clients)))
    return rows.select("domain", "client", "connections", "first_seen", "last_seen")


def hosts(store: Store, *, domains: Names = None) -> pl.DataFrame:
    """The connections to each host, of all clients, with those that are kept of pruned days."""
    scans = scan_summaries(store.root, _parts(store, None, None, None), "hosts")
    scans += [scan.with_columns(connections=pl.lit(1, pl.Int64)) for scan in _kept(store)]
    rows = pl.concat(scan.select("domain", "host", "connections") for scan in scans)
    wanted = rows.filter(_wanted(store, domains, None, has_clients=False))
    return collect(store.root, wanted.group_by("domain", "host").sum().sort("domain", "host"))


def sample(
    store: Store,
    *,
    domains: Names = None,
    since: date | None = None,
    until: date | None = None,
    after: int | None = None,
    size: int = SAMPLE_SIZE,
) -> pl.DataFrame:
    """At most `size` flat connections a domain, spread across clients, URL shapes and days."""
    parts = _parts(store, since, until, after)
    return draw(store, parts, domains, after, size, (since, until)).select(*FLAT)


def draw(
    store: Store,
    parts: list[Part],
    domains: Names,
    after: int | None = None,
    size: int = SAMPLE_SIZE,
    kept: tuple[date | None, date | None] = (None, None),
) -> pl.DataFrame:
    """A sample with its bookkeeping, from these parts and from what was `kept` of pruned days in that span."""
    scans = scan_summaries(store.root, parts, "sample")
    sizes = collect(store.root, _summary(store, parts, "totals", domains, after).select("domain", "connections"))
    scans += [scan.filter(pl.col("day").is_between(kept[0] or date.min, kept[1] or date.max)) for scan in _kept(store)]

    # The narrow columns decide, so that the wide ones are read only for the rows that are picked.
    wanted, depth = _wanted(store, domains, after), depths(sizes, size).lazy()
    near_top = (pl.col("rank") < pl.col("depth")).fill_null(True) | pl.col("rare") | bool(store.settings.ignore_clients)
    narrow = pl.concat(scan.filter(wanted).with_columns(file=index) for index, scan in enumerate(scans))
    narrow = narrow.join(depth, on="domain", how="left").filter(near_top)
    order = ("lot", "time", "domain", "client")
    candidates = collect(store.root, narrow.select(*order, "shape", "place", "file")).sort(order)
    keys = candidates.select(
        "shape", "lot", group=pl.col("domain").rank("dense"), pair=pl.struct("domain", "client").hash()
    )
    picked = candidates[pick(keys, size)["row"]].partition_by("file", as_dict=True)
    wide = [
        scans[file].filter(_among(found["domain"]), pl.col("place").is_in(found["place"].implode()))
        for (file,), found in picked.items()
    ]
    rows = collect(store.root, pl.concat(wide or [scans[0].clear()]).drop("place", "batch"))
    return rows.sort("domain", "time", "lot", "client")


def connections(
    store: Store,
    *,
    domains: Names = None,
    since: date | None = None,
    until: date | None = None,
    after: int | None = None,
    columns: Sequence[str] | None = None,
) -> Iterator[pl.DataFrame]:
    """The flat connections in bounded chunks, none of them empty, day by day and by domain within a part."""
    wanted, columns = _wanted(store, None, after), columns or list(FLAT)
    needed = dict.fromkeys((*columns, *wanted.meta.root_names()))
    parts = _parts(store, since, until, after)
    if domains is not None:
        holding = _summary(store, parts, "totals", domains, after).select("batch", pl.col("day").cast(pl.String))
        found = set(collect(store.root, holding.unique()).rows())
        parts, domains = [part for part in parts if (part.batch, part.day) in found], sorted(domains)
    for chunk in read_parts(store.root, parts, needed, domains):
        if len(rows := chunk.filter(wanted)):
            yield rows.select(columns)


def _parts(store: Store, since: date | None, until: date | None, after: int | None) -> list[Part]:
    start_reading(store)
    return live_parts(store, since, until, after)


def _kept(store: Store) -> list[pl.LazyFrame]:
    name = store.get("kept_samples")
    return [scan_file(store.root, name, "sample")] if name else []


def _summary(store: Store, parts: list[Part], kind: str, domains: Names, after: int | None) -> pl.LazyFrame:
    wanted = _wanted(store, domains, after, has_clients=kind != "totals")
    return pl.concat(scan_summaries(store.root, parts, kind)).filter(wanted)


def _wanted(store: Store, domains: Names, after: int | None, has_clients: bool = True) -> pl.Expr:
    settings = store.settings
    wanted = not_ignored(settings.ignore_domains, settings.ignore_clients if has_clients else ())
    if domains is not None:
        names = pl.Series(list(domains), dtype=pl.String)
        wanted &= _among(names) & pl.col("domain").is_in(names.implode())
    return wanted & (pl.col("generation") > after) if after else wanted


def _among(domains: pl.Series) -> pl.Expr:
    """From the first of them to the last. Files are sorted by domain, so this spares reading most row groups."""
    return pl.col("domain").is_between(pl.lit(domains.min() or ""), pl.lit(domains.max() or ""))
