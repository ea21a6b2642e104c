"""Block lists and embeddings, for other tools."""

import re
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import BinaryIO, NamedTuple

import polars as pl

from domclust.bags.domains import is_address
from domclust.errors import UsageError
from domclust.outputs.exports import FORMATS
from domclust.outputs.exports.block import Block, Header
from domclust.steps import traffic
from domclust.steps.blocklist import SEEN, BlockList, Selection, block_list
from domclust.steps.observer import SILENT, Observer
from domclust.store.store import Store, transaction
from domclust.store.verdicts import VerdictLog


class Export(NamedTuple):
    lines: Iterator[str]
    blocks: list[Block]
    listed: BlockList


def export(
    store: Store,
    form: str,
    selection: Selection = SEEN,
    title: str = "domclust",
    only: str | None = None,
    observer: Observer = SILENT,
) -> Export:
    """A block list in one of `FORMATS`. `only` is "names" or "addresses", for tools that keep the two apart."""
    if not re.fullmatch(r"[\w][\w .-]{0,63}", title):
        raise UsageError("The title takes up to 64 letters, digits, spaces, dots and dashes.")
    render, exact, fits = FORMATS[form]
    listed = block_list(store, selection, fits, observer)
    entries = _with_hosts(store, listed.entries) if exact else listed.entries
    now = datetime.now(UTC).replace(microsecond=0)
    first = {name: datetime.fromtimestamp(seconds, UTC) for name, seconds in VerdictLog(store).first_judged()}
    fields = entries.select("name", "scope", "source", "category", pl.col("judged_at").fill_null(now), "expires")
    blocks = [
        Block(name, scope, source, category, min(first.get(name, judged), judged), judged, expires)
        for name, scope, source, category, judged, expires in fields.iter_rows()
        if only is None or is_address(name) == (only == "addresses")
    ]
    serial = _next_serial(store) if form == "rpz" else int(now.timestamp())
    return Export(render(blocks, Header(title, serial, only == "addresses")), blocks, listed)


def export_embeddings(store: Store, file: BinaryIO, observer: Observer = SILENT) -> int:
    """Write Parquet with a row a domain: domain, cluster, and its unit vector as `embedding`. Returns the row count."""
    from domclust.steps.space import current_space

    space = current_space(store, observer)
    table = space.domains.select("domain", "cluster").with_columns(embedding=pl.Series(space.vectors))
    table.write_parquet(file, metadata={"domclust.model": str(space.model)})
    return len(table)


def _with_hosts(store: Store, entries: pl.DataFrame) -> pl.DataFrame:
    whole = entries.filter(scope="domain")
    hosts = traffic.hosts(store, domains=set(whole["domain"])).select("domain", "host")
    seen = whole.join(hosts, on="domain").with_columns(name="host", scope=pl.lit("host")).drop("host")
    return pl.concat([entries, seen]).unique("name", keep="first").sort("domain", "name")


def _next_serial(store: Store) -> int:
    """The time, but never a number used before: a secondary name server ignores a zone whose serial has not risen."""
    with transaction(store.catalog):
        serial: int = max(int(time.time()), store.get("export_serial", 0) + 1)
        store.put("export_serial", serial)
    return serial
