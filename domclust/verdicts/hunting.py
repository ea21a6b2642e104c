"""How suspicious a domain looks before anything is judged. These order a hunt, and never give a verdict."""

import polars as pl

NOVELTY_DAYS = 3.0
SCORES = ("suspicion", "rarity", "novelty", "beacon", "period", "upload", "anomaly")


def with_suspicion(domains: pl.DataFrame) -> pl.DataFrame:
    """Add `rarity`, `novelty` and `suspicion`, each from 0 to 1, and `upload`, the bytes sent for each client."""
    newest = pl.col("last_seen").quantile(0.999, "lower")  # not the maximum, which one wrong clock would set
    age = (newest - pl.col("first_seen")).dt.total_seconds().clip(0) / 86_400
    heavy = ((pl.col("upload").fill_null(0) + 1).log10() - 5).clip(0, 3) / 3  # from 100 kB to 100 MB
    traits = 0.1 + 0.5 * pl.col("beacon") + 0.25 * heavy + 0.15 * pl.col("anomaly")
    return domains.with_columns(
        rarity=(pl.col("clients").clip(1) ** -0.5).round(3),
        novelty=(-age / NOVELTY_DAYS).exp().round(3),
        upload=pl.col("bytes_up") // pl.col("clients").clip(1),
    ).with_columns(suspicion=(pl.col("rarity") * (0.4 + 0.6 * pl.col("novelty")) * traits).round(3))


def why_suspicious(domain: dict[str, float]) -> str:
    clients = int(domain["clients"])
    traits = {
        f"{clients} client{'s' * (clients != 1)}": True,
        "new": domain["novelty"] >= 0.7,
        f"calls every {domain['period'] or 0:.0f} s": domain["beacon"] >= 0.4,
        f"{(domain['upload'] or 0) / 1e6:.1f} MB sent": (domain["upload"] or 0) >= 1e6,
        "unusual traffic": domain["anomaly"] >= 0.9,
    }
    return ", ".join(text for text, holds in traits.items() if holds)
