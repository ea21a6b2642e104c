"""The checks that a new model must pass before it replaces a good one."""

import numpy as np

from domclust.embedding.neighbours import Rows, nearest
from domclust.embedding.points import Points

TOLERATED_LOSS = 0.1


def fault(points: Points) -> str | None:
    """What is wrong with these vectors, if anything."""
    if not np.isfinite(points.stored).all():
        return "it gives vectors that are not numbers"
    some = points.take(slice(None, None, len(points) // 300 + 1))
    unlike = (some.traits @ some.traits.T).toarray() < 0.2
    np.fill_diagonal(unlike, False)
    same = some.vectors @ some.vectors.T + (np.abs(some.vectors).sum(1) == 0)
    if unlike.sum() >= 100 and np.median(same[unlike]) > 0.9:
        return "it has collapsed, and gives unlike domains the same vector"
    return None


def recalled(points: Points, classes: Rows, held_out: Rows) -> int:
    """How many of the held-out judged domains have the class of the nearest judged domain that is not held out."""
    taught = np.setdiff1d(np.arange(len(points)), held_out)
    if not len(taught) or not len(held_out):
        return 0
    found = nearest(points.decode(held_out), points.decode(taught), 1)[1][:, 0]
    return int((classes[taught[found]] == classes[held_out]).sum())


def regression(before: int, after: int, total: int) -> str | None:
    if before - after > max(2, TOLERATED_LOSS * total):
        return f"it gets {after} of {total} held-out verdicts right, where the current model gets {before}"
    return None
