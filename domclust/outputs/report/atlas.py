"""The data behind the page's map and tables: columns of plain values, which refer to each other by row."""

from typing import Any

import numpy as np
import polars as pl

from domclust.outputs.report.facts import Facts
from domclust.outputs.report.islands import arrange, spiral, typicality
from domclust.outputs.report.masks import legible, raw_urls, url_shapes
from domclust.outputs.report.visits import Visits

# So that the file goes by mail: the most domains, islands with clients and a timeline, and islands with URLs.
MOST, DETAILED, WITH_URLS = 100_000, 20_000, 2_000
SAMPLED, URLS, EVIDENCE = 3, 3, 3
TEXT = ("verdict", "category", "source", "reason")


def with_islands(facts: Facts) -> pl.DataFrame:
    """Each domain's island, which is its cluster or itself; whether it is `urgent`; and whether it is `listed`."""
    alerts = [alert for news in facts.news for alert in news.newest]
    named = [*facts.queue["domain"], *(alert["domain"] for alert in alerts if "domain" in alert)]
    urgent = pl.col("verdict").eq_missing("malicious") | pl.col("contradicted") | pl.col("domain").is_in(named)
    order = pl.struct(urgent.alias("urgent"), "last_seen").rank("ordinal", descending=True)
    island = pl.coalesce("cluster", -1 - pl.int_range(pl.len()))
    return facts.domains.with_columns(island=island, urgent=urgent, listed=order <= MOST)


def atlas(facts: Facts, domains: pl.DataFrame, visits: Visits, reveal: bool) -> dict[str, Any]:
    """`domains` has the `name` to show for each. They are written island by island, the most typical first."""
    listed = domains.filter("listed").with_columns(place=pl.col("island").rank("dense").cast(pl.Int64) - 1)
    labels = listed["place"].to_numpy()
    vectors = facts.points.decode(np.flatnonzero(domains["listed"].to_numpy()), facts.points.learnt)
    means, ranks = typicality(vectors, labels)
    centres, radii = arrange(means, np.bincount(labels))
    places = centres[labels] + spiral(ranks)
    listed = listed.with_columns(rank=ranks, x=_tenths(places.real), y=_tenths(places.imag)).sort("place", "rank")
    islands = (
        listed.group_by("island", "place", maintain_order=True)
        .agg(pl.first("cluster"), pl.first("size").fill_null(1), pl.col("urgent").any(), listed=pl.len())
        .with_columns(x=_tenths(centres.real), y=_tenths(centres.imag), radius=_tenths(radii))
        .join(visits.islands, on="island", how="left", maintain_order="left")
    )
    first = islands.sort("urgent", "size", descending=True, maintain_order=True).head(DETAILED)
    sampled = listed.join(first.head(WITH_URLS), on="island", how="semi", maintain_order="left")
    details = first.join(_requests(facts, sampled, reveal), on="island", how="left", maintain_order="left")
    outlines = islands.select("cluster", "size", "listed", "x", "y", "radius", pl.col("clients").fill_null(0))
    return _domain_columns(listed) | {
        "islands": outlines.to_dict(as_series=False),
        "details": details.select("place", "top", "top_sum", "timeline", "urls", "agent").to_dict(as_series=False),
    }


def _domain_columns(listed: pl.DataFrame) -> dict[str, Any]:
    """A state is a verdict with its category, source and reason. Domains share few of them."""
    states = listed.select(TEXT).unique(maintain_order=True).with_row_index("state")
    row = pl.element().replace_strict(listed["domain"], pl.int_range(len(listed), eager=True), default=None)
    start = listed.select(pl.min("first_seen").dt.epoch("s") // 3600).item()
    columns = listed.join(states, on=TEXT, nulls_equal=True, maintain_order="left").select(
        *("name", "x", "y", "state", "connections", "clients"),
        (pl.col("confidence").fill_null(0) * 100).floor().cast(pl.Int8),
        pl.col("first_seen", "last_seen").dt.epoch("s") // 3600 - start,
        pl.col("evidence").list.head(EVIDENCE).list.eval(row).list.drop_nulls(),
    )
    states = states.drop("state").with_columns(legible(pl.col("category")))
    return {"domains": columns.to_dict(as_series=False), "states": states.to_dicts(), "first_hour": start}


def _requests(facts: Facts, members: pl.DataFrame, reveal: bool) -> pl.DataFrame:
    """The commonest requests of each island's most typical members."""
    typical = members.filter(pl.col("rank") < SAMPLED).select("domain", "island")
    rows = facts.sample(typical["domain"].to_list()).join(typical, on="domain", maintain_order="left")
    method = pl.col("method").str.extract(r"^([A-Z]{3,8})$")
    rows = rows.with_columns(url=raw_urls(rows) if reveal else url_shapes(rows)).select(
        "island",
        urls=pl.when(pl.col("url").is_not_null()).then(pl.concat_str(method, "url", separator=" ", ignore_nulls=True)),
        agent=legible(pl.col("user_agent")) if reveal else None,
    )
    counted = rows.group_by("island", "urls", maintain_order=True).agg(pl.len(), pl.col("agent").first())
    commonest = counted.sort("len", descending=True, maintain_order=True).group_by("island")
    return commonest.agg(pl.col("urls").drop_nulls().head(URLS), pl.col("agent").first())


def _tenths(values: Any) -> Any:
    return np.rint(values * 10).astype(np.int32)
