"""Joining requests to the flow rows that count their bytes, packets and flags."""

from datetime import timedelta

import polars as pl

from domclust.bags.connections import INBOUND
from domclust.logs.columns import FLAG_FEATURES
from domclust.logs.parse import COUNTERS, FLOWS

TUNNEL = "tunnel counted already"
SLACK = timedelta(hours=1)  # ids are reused, so a request must also be near its flow in time
HEADERS = 300  # bytes that a request or reply has beside its body, roughly
TLS = ("tls_fingerprint", "tls_issuer")
# What `match` needs of a connection.
KEYS = ("flow_id", "time", "handshake", "logged_up", "logged_down", "server_ip", *TLS)
FROM_FLOW = ("protocol", *COUNTERS, "flow_import")


def request_keys(connections: pl.DataFrame) -> pl.DataFrame:
    """`connections` has the KEYS, and `unit` and `row`, by which a connection is found again."""
    return connections.filter(pl.col("flow_id").is_not_null()).select(
        pl.exclude("flow_id", "server_ip"), key=pl.col("flow_id").hash(), direct=pl.col("server_ip").is_not_null()
    )


def flow_keys(flows: pl.DataFrame) -> pl.DataFrame:
    length = (pl.col("duration").fill_null(0).clip(upper_bound=1e9) * 1e6).cast(pl.Int64).cast(pl.Duration("us"))
    return flows.select(*FROM_FLOW, "inbound", key=pl.col("flow_id").hash(), start="time", end=pl.col("time") + length)


def match(requests: pl.DataFrame, flows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """What changes, by `unit` and `row`: connections to drop, details of tunnels, and shares of flows."""
    requests, repeated, tunnels = _count_tunnels_once(requests)
    joined = _join(requests.drop(TLS), flows)
    inbound = (pl.col("inbound") & pl.col("direct")).fill_null(False)
    dropped = [
        repeated.select("unit", "row", reason=pl.lit(TUNNEL)),
        joined.filter(inbound).select("unit", "row", reason=pl.lit(INBOUND)),
    ]
    return {"dropped": pl.concat(dropped), "tunnels": tunnels, "shares": _share(joined.filter(~inbound))}


def _count_tunnels_once(requests: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """A tunnel is logged as a request and as a handshake. The request stays, and learns what the handshake knew."""
    handshakes, others = requests.filter("handshake"), requests.filter(~pl.col("handshake"))
    both = others.select("unit", "row", "key", "time").join(handshakes, on="key", suffix="_tls")
    both = both.filter((pl.col("time") - pl.col("time_tls")).abs() < SLACK).sort("unit_tls", "row_tls")
    repeated = both.select(unit="unit_tls", row="row_tls").unique()
    if len(repeated):
        requests = requests.join(repeated, on=["unit", "row"], how="anti")
    return requests, repeated, both.select("unit", "row", *TLS).unique(["unit", "row"], keep="first")


def _join(requests: pl.DataFrame, flows: pl.DataFrame) -> pl.DataFrame:
    if repeats := flows["key"].n_unique() < len(flows):  # interim rows are cumulative, so the last one counts
        flows = flows.sort("end", "bytes_down", "flow_import")
        flows = flows.unique(["key", pl.col("start").dt.truncate("1m")], keep="last")
    joined = requests.join(flows.with_row_index("flow"), on="key")
    joined = joined.filter(pl.col("time").is_between(pl.col("start") - SLACK, pl.col("end") + SLACK))
    if repeats:
        outside = pl.max_horizontal(
            pl.col("start") - pl.col("time"), pl.col("time") - pl.col("end"), timedelta(seconds=2)
        )
        joined = joined.sort(outside, "end", descending=[False, True]).unique(["unit", "row"], keep="first")
    return joined.drop("key", "start", "end")


def _share(joined: pl.DataFrame) -> pl.DataFrame:
    """Requests on one connection split its counters by the size of their bodies, so totals equal the flow log's."""
    rows = joined.sort("flow", "time", "unit", "row")
    rows = rows.with_columns(opens=pl.col("flow").diff().fill_null(1) != 0)
    for way in ("up", "down"):
        weight = pl.col(f"logged_{way}").fill_null(0) + HEADERS
        sums = weight.cum_sum() - pl.when("opens").then(weight.cum_sum() - weight).forward_fill()
        rows = rows.with_columns(sums.alias(way))
        whole = pl.when(pl.col("opens").shift(-1, fill_value=True)).then(way).backward_fill()
        rows = rows.with_columns(pl.col(way) / whole)

    def share(name: str, reached: pl.Expr) -> pl.Expr:
        return pl.when("opens").then(reached).otherwise(reached.diff()).alias(name)

    counted = {f"{unit}_{way}": way for unit in ("bytes", "packets") for way in ("up", "down")}
    return rows.select(
        "unit",
        "row",
        "protocol",
        "flow_import",
        share("duration", pl.col("duration") * pl.col("down")),
        *(share(name, (pl.col(name) * pl.col(way)).round().cast(pl.Int64)) for name, way in counted.items()),
        *(pl.col(name) * pl.col("opens") for name in ("tcp_connections", *FLAG_FEATURES)),
    )


def without_flow(connections: pl.DataFrame, where: pl.Expr) -> pl.DataFrame:
    """As they were before a flow row was joined to them."""
    logged = {"bytes_up": pl.col("logged_up"), "bytes_down": pl.col("logged_down"), "protocol": pl.lit(6, pl.Int64)}
    return connections.with_columns(
        pl.when(where).then(logged.get(name)).otherwise(name).alias(name) for name in FROM_FLOW
    )


def no_flows() -> pl.DataFrame:
    return flow_keys(FLOWS.to_frame().with_columns(flow_import=pl.lit(None, pl.Int32)))
