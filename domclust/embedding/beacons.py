"""How much a domain's traffic looks like a timer."""

import polars as pl

BURST = 2.0  # seconds; requests closer than this are one check-in
LEAST_GAPS = 7


def beacon_scores(times: pl.LazyFrame) -> pl.DataFrame:
    """From domain, client and time: each domain's best `beacon` score from 0 to 1 over its clients, and its `period`.

    The spread of the gaps is their median deviation over their median, which missed check-ins and a night's pause do
    not move. It is 0 for a clock, 0.25 under 50% jitter, and 0.69 for random arrivals. Few gaps prove little.
    """
    same = (pl.col("domain") == pl.col("domain").shift()) & (pl.col("client") == pl.col("client").shift())
    gap = pl.col("gap")
    gaps = (
        times.sort("domain", "client", "time")
        .with_columns(gap=pl.when(same).then(pl.col("time").diff().dt.total_microseconds() / 1e6))
        .filter(gap >= BURST)
    )
    spread = (gap - pl.col("period")).abs().median() / pl.col("period").first()
    return (
        gaps.with_columns(period=gap.median().over("domain", "client"))
        .group_by("domain", "client")
        .agg(
            pl.col("period").first(),
            gaps=pl.len(),
            beacon=((0.65 - spread) / 0.5).clip(0, 1) * pl.len() / (pl.len() + 5),
        )
        .filter(pl.col("gaps") >= LEAST_GAPS)
        .sort("beacon", "period", descending=True)
        .unique("domain", keep="first")
        .select(pl.col("domain").cast(pl.String), "beacon", "period")
        .collect()
    )
