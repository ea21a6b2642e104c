"""The review queue."""

import numpy as np
import polars as pl

from domclust.errors import UsageError, require_known
from domclust.steps.observer import SILENT, Observer
from domclust.steps.propagate import propagate
from domclust.steps.seeds import skipped
from domclust.steps.space import Space, current_space
from domclust.store.store import Store
from domclust.verdicts.hunting import SCORES, why_suspicious, with_suspicion
from domclust.verdicts.queue import choose, settled_by

ORDERS = ("settles", "suspicion")
MOST = 5_000


def next_domains(
    store: Store,
    count: int = 10,
    order: str = "settles",
    observer: Observer = SILENT,
    *,
    space: Space | None = None,
    verdicts: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """The domains most worth a look, best first. Pass the space and its propagated `verdicts` if they are at hand."""
    require_known("order", order, ORDERS)
    if count > MOST:
        raise UsageError(f"The queue is at most {MOST:,} long. To list every domain: domclust label propagate")
    space = space or current_space(store, observer)
    verdicts = propagate(store, space=space) if verdicts is None else verdicts
    domains = with_suspicion(space.domains).hstack(verdicts.select(pl.exclude(space.domains.columns)))
    sure = pl.min_horizontal("confidence", "category_confidence").fill_null(0)
    fresh = (pl.col("novelty") > 0.5) & (pl.col("rarity") > 0.5)  # a guess of legitimate does not excuse such a domain
    waiting = (
        domains.with_row_index()
        .filter(
            pl.col("source").is_null() | (pl.col("source") == "propagated"), ~pl.col("domain").is_in(skipped(store))
        )
        .with_columns(
            doubt=1 - sure**2,
            urge=pl.col("suspicion") * pl.when(pl.col("verdict").is_null() | fresh).then(1).otherwise(0.2),
        )
    )
    rows, doubt, urge = (waiting[name].to_numpy() for name in ("index", "doubt", "urge"))
    turn = len(domains) - len(waiting)
    picks, hunted = choose(
        space.points, rows.astype(np.int64), doubt.astype(np.float32), urge, count, turn, order == "suspicion"
    )
    settles = settled_by(space.points, picks, waiting.filter(pl.col("doubt") > 0.3)["index"].to_numpy())
    chosen = domains[picks].with_columns(settles=settles)
    reasons = [_reason(row, by_suspicion) for row, by_suspicion in zip(chosen.to_dicts(), hunted, strict=True)]
    return chosen.with_columns(reason=pl.Series(reasons, dtype=pl.String)).select(
        "domain", "cluster", "reason", "settles", "size", "verdict", "confidence", "clients", "first_seen", *SCORES
    )


def _reason(domain: dict[str, float], hunted: bool) -> str:
    if hunted:
        return f"suspicious: {why_suspicious(domain)}"
    doubt = domain["reason"] or f"check the guess of {domain['verdict']}"
    return (
        f"typical of {domain['settles']} unsettled domains; {doubt}"
        if domain["settles"] > 1
        else f"on its own; {doubt}"
    )
