"""Which domains to judge next: greedily, those that would settle the most, with some places kept for hunting."""

import numpy as np

from domclust.embedding.neighbours import Rows, Vectors
from domclust.embedding.points import Points

SAMPLE = 2_500  # of the open domains; they stand for the rest
HUNT_EVERY = 5
SUSPECTS = 200
SETTLES = 0.6  # the similarity at which one verdict is as likely as not to settle a domain


def reach(similarity: Vectors) -> Vectors:
    return np.asarray(((similarity - SETTLES) * 2 + 0.5).clip(0, 1))


def choose(
    points: Points, rows: Rows, doubt: Vectors, suspicion: Vectors, count: int, turn: int, hunt_only: bool
) -> tuple[Rows, list[bool]]:
    """Up to `count` of `rows`, and whether each was picked by suspicion. `doubt` is from 0 (settled) to 1.

    A pick settles what is like it, so the next pick is of another kind. `turn` counts the picks made before, so that
    the places for hunting come round even when domains are asked for one at a time.
    """
    rng = np.random.default_rng(turn)
    sample = np.argsort(rng.exponential(size=len(rows)) / (doubt + 0.02))[: max(SAMPLE, count)]
    pool = np.union1d(sample, np.argsort(-suspicion, kind="stable")[: max(SUSPECTS, 2 * count)])
    vectors, doubt, suspicion = points.decode(rows[pool]), doubt[pool], suspicion[pool].copy()
    targets = np.searchsorted(pool, sample[:SAMPLE])
    settled = 1 - doubt[targets]
    reached = reach(vectors[targets] @ vectors.T)
    gain = (reached - settled[:, None]).clip(0).sum(0) + doubt / 100
    picks: list[int] = []
    hunted: list[bool] = []
    for place in range(min(count, len(pool))):
        hunted.append(hunt_only or (turn + place) % HUNT_EVERY == HUNT_EVERY - 1)
        worth = gain if not hunted[-1] else suspicion if hunt_only else suspicion * np.log(2 + gain.clip(0))
        worth = worth.copy()
        worth[picks] = -np.inf
        picks.append(pick := int(worth.argmax()))
        moved = np.flatnonzero(reached[:, pick] > settled)
        before, settled[moved] = settled[moved], reached[moved, pick]
        gain -= (reached[moved].clip(before[:, None], settled[moved, None]) - before[:, None]).sum(0)
        if not hunt_only:
            suspicion *= 1 - reach(vectors @ vectors[pick])
    return rows[pool[picks]], hunted


def settled_by(points: Points, picks: Rows, unsettled: Rows) -> Rows:
    """For each pick, about how many unsettled domains a verdict on it would settle, itself included."""
    counts = np.ones(len(picks), np.int64)
    others, chosen = np.setdiff1d(unsettled, picks), points.decode(picks)
    for part in np.array_split(others, len(others) // 10_000 + 1) if len(picks) else ():
        similarity = points.decode(part) @ chosen.T
        counts += np.bincount(similarity.argmax(1)[similarity.max(1) >= SETTLES], minlength=len(picks))
    return counts
