"""A chunk of a log as typed requests and flows, with a reason for every line that is neither."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import polars as pl

from domclust.logs.columns import FLOW_FEATURES, NUMBERS
from domclust.logs.format import FIELDS, Format, Record, expression
from domclust.logs.layout import Layout
from domclust.logs.syntax.base import BROKEN, LINE, Chunk, blank
from domclust.logs.tally import Tally
from domclust.logs.times import TIME, date_order, named_zone, to_time
from domclust.logs.values import conform, map_values, to_action, to_number, to_protocol

COUNTERS = tuple(name for name in FLOW_FEATURES if name not in ("client_port", "server_port", "protocol"))
REQUESTS = pl.Schema(
    {"line": pl.Int64}
    | dict.fromkeys((*FIELDS, "flow_id"), pl.String)
    | dict.fromkeys(NUMBERS, pl.Int64)
    | {"time": TIME, "duration": pl.Float64, "handshake": pl.Boolean, "on_wire": pl.Boolean}
)
FLOWS = pl.Schema(
    {name: REQUESTS[name] for name in ("line", "time", "flow_id", "protocol", *COUNTERS)}
    | {"inbound": pl.Boolean, "web": pl.Boolean}
)
NO_REQUESTS, NO_FLOWS = REQUESTS.to_frame(), FLOWS.to_frame()
SWAPPED = {f"{name}_{a}": f"{name}_{b}" for name in ("bytes", "packets") for a, b in (("up", "down"), ("down", "up"))}
WORDS: dict[str, Callable[[str], str]] = {"action": to_action, "method": str.upper, "protocol": to_protocol}
OTHER_EVENT = "not a web request"


def parse(layout: Layout, chunk: Chunk) -> tuple[pl.DataFrame, pl.DataFrame, Tally]:
    format, tally = layout.format, Tally()
    table = tally.skip(_table(layout, format, chunk), "broken line", pl.col(BROKEN))
    requests, flows = [], NO_FLOWS
    for kind, record in format.records.items():
        rows, table = _take(table, record)
        if rows.is_empty():
            continue
        typed = tally.skip(_typed(rows, record, layout, tally), "bad time", pl.col("time").is_null())
        if kind == "flows":
            tally.flows += len(typed)
            flows = conform(typed, FLOWS).filter(pl.col("web").fill_null(True), pl.col("flow_id").is_not_null())
            flows = flows.with_columns(tcp_connections=(pl.col("protocol") == 6).cast(pl.Int64))
        else:
            typed = typed.with_columns(handshake=kind == "handshakes", on_wire=format.on_wire)
            requests.append(conform(typed, REQUESTS))
    tally.skip(table, OTHER_EVENT, pl.col("line").is_not_null())
    return pl.concat(requests or [NO_REQUESTS]), flows.drop("web"), tally


def with_date_order(layout: Layout, first: Chunk) -> Layout:
    """Settled once for a file, so that its chunks cannot disagree."""
    if layout.time_unit or layout.name in ("zeek", "suricata", "squid"):  # their spellings are plain
        return layout
    format = layout.format
    times = _table(layout, format, first).select(expression(format.requests.fields["time"]).cast(pl.String))
    return replace(layout, time_unit=date_order(times.to_series()))


def _table(layout: Layout, format: Format, chunk: Chunk) -> pl.DataFrame:
    records = format.records.values()
    wanted = {column for record in records for columns in record.columns.values() for column in columns}
    wanted |= {column for record in records if record.when is not None for column in record.when.meta.root_names()}
    table = layout.syntax.read(chunk, sorted(wanted))
    return table.rechunk().with_columns(
        *(pl.lit(None, pl.String).alias(column) for column in wanted - set(table.columns)),
        *(blank(pl.col(column), format.blanks) for column in wanted & set(table.columns) if format.blanks),
        line=pl.col(LINE).cast(pl.Int64) + chunk.first_line,
    )


def _take(table: pl.DataFrame, record: Record) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows of this kind, and the others."""
    if record.when is None or table.is_empty():
        return table, table.clear()
    chosen = table.select(record.when.fill_null(False)).to_series()
    if chosen.all():
        return table, table.clear()
    if not chosen.any():
        return table.clear(), table
    return table.filter(chosen), table.filter(~chosen)


def _typed(rows: pl.DataFrame, record: Record, layout: Layout, tally: Tally) -> pl.DataFrame:
    fields = rows.select("line", **{name: expression(source) for name, source in record.fields.items()})
    typed = {"time": (times := _times(fields, "time", layout, tally))}
    if "end" in fields and "duration" not in fields:
        fields = fields.with_columns(
            duration=(_times(fields, "end", layout, tally) - times).dt.total_microseconds() / 1e6
        )
    for name, word in WORDS.items():
        if name in fields and fields[name].dtype == pl.String:
            fields = fields.with_columns(map_values(fields[name], word, pl.String))
    for column in fields:
        if column.name in NUMBERS and column.null_count() < len(column):
            typed[column.name] = to_number(column, column.name != "duration", record.units.get(column.name, 1))
            tally.bad_values += Counter({column.name: typed[column.name].null_count() - column.null_count()})
    if record.timed_at_end and "duration" in typed:
        typed["time"] = times - (typed["duration"].fill_null(0) * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))
    fields = fields.with_columns(**typed)
    return fields.rename(SWAPPED, strict=False) if layout.options.swap_bytes else fields


def _times(fields: pl.DataFrame, name: str, layout: Layout, tally: Tally) -> pl.Series:
    """A zone that the line itself names comes before the user's."""
    times, zoneless = to_time(fields[name], layout.options.timezone, layout.time_unit)
    if zoneless and "zone" in fields:
        zones = map_values(fields["zone"], named_zone, pl.String)
        for zone in zones.drop_nulls().unique():
            rows = (zones == zone).arg_true()
            times.scatter(rows, to_time(fields[name][rows], zone, layout.time_unit)[0])
        zoneless = zones.has_nulls()
    tally.zoneless |= zoneless
    return times
