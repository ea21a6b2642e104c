"""What the judged domains say about the others, as a few numbers that confidence is computed from."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from domclust.embedding.neighbours import Rows, Vectors, nearest
from domclust.embedding.points import Points

Mask = NDArray[np.bool_]

WITNESSES = 6  # the nearest judged domains of each verdict
NEAR = 0.5
FALLOFF = 0.07  # a witness this much less similar counts e times less
THIN = 1.6  # below this evidence, a domain's traffic says next to nothing
VOTERS = 1_200
EXACT_SHARE = 0.7  # of the vote's kernel; the rest is learnt
RIDGE = 0.15


@dataclass(frozen=True)
class Seeds:
    rows: Rows  # in the points
    classes: Rows  # from 0; a class is a verdict with a category, or with none
    malicious: Mask  # for each class
    named: Mask  # for each class, whether it has a category


def votes(points: Points, seeds: Seeds, asked: Points) -> Vectors:
    """`asked` by classes: a kernel ridge regression from the seeds, which discounts what several classes share."""
    turns = pl.DataFrame({"class": seeds.classes}).select(pl.int_range(pl.len()).shuffle(0).over("class"))
    voters = turns.to_series().to_numpy().argsort(kind="stable")[:VOTERS]  # so that a rare class is not crowded out
    judged = points.take(seeds.rows[voters])
    learnt = judged.vectors[:, : points.learnt]
    kernel = EXACT_SHARE * (judged.traits @ judged.traits.T).toarray() + (1 - EXACT_SHARE) * learnt @ learnt.T
    targets = seeds.classes[voters, None] == np.arange(len(seeds.malicious))
    weights = np.linalg.solve(kernel + RIDGE * np.eye(len(voters)), targets).astype(np.float32)
    exact = asked.traits @ (judged.traits.T @ (EXACT_SHARE * weights))
    return np.asarray(exact + asked.vectors[:, : points.learnt] @ (learnt.T @ ((1 - EXACT_SHARE) * weights)))


def witnesses(points: Points, seeds: Seeds, asked: Points, rows: Rows) -> tuple[Vectors, Rows]:
    """The similarity and seed number of the nearest seeds to each of `asked`, best first, and never itself.

    Each verdict is searched alone, so that a thousand legitimate neighbours cannot hide a malicious one.
    """
    found = []
    for verdict in (False, True):
        if len(numbers := np.flatnonzero(seeds.malicious[seeds.classes] == verdict)):
            similarities, places = nearest(asked.vectors, points.decode(seeds.rows[numbers]), WITNESSES)
            found.append((similarities, numbers[places]))
    similarities, numbers = (np.concatenate(parts, axis=1) for parts in zip(*found, strict=True))
    similarities[seeds.rows[numbers] == rows[:, None]] = 0
    order = np.argsort(-similarities, axis=1, kind="stable")
    return np.take_along_axis(similarities, order, 1).clip(0, 1), np.take_along_axis(numbers, order, 1)


def outbreak(points: Points, seeds: Seeds) -> float:
    """The share of the store that is near a malicious verdict, which stands in for the base rate."""
    accused = seeds.rows[seeds.malicious[seeds.classes]]
    if not len(accused):
        return 0.0
    others = np.setdiff1d(np.arange(0, len(points), len(points) // 2000 + 1), seeds.rows)
    similarities = nearest(points.decode(others), points.decode(accused[:: len(accused) // 2000 + 1]), 1)[0]
    return float((similarities > NEAR).sum() / (len(others) + 20))  # a handful of domains shows no base rate


def signals(points: Points, domains: pl.DataFrame, seeds: Seeds, rows: Rows | None = None) -> pl.DataFrame:
    """A row for each domain, or for each of `rows`: its likeliest `malicious` and `class`, and the signals.

    `domains` has `clients` and `cluster`. `class` is null where no category fits the verdict. `behind` holds the rows
    of the judged domains that speak for the verdict, and -1 where there are fewer than three.
    """
    asked, rows = (points, np.arange(len(points))) if rows is None else (points.take(rows), rows)
    vote, (similarity, numbers) = votes(points, seeds, asked), witnesses(points, seeds, asked, rows)
    classes, sources = seeds.classes[numbers], seeds.rows[numbers]
    malicious = seeds.malicious[vote.argmax(1)]
    agrees = seeds.malicious == malicious[:, None]
    guess = np.where(agrees & seeds.named, vote, -np.inf).argmax(1)
    clusters = domains["cluster"].fill_null(0).to_numpy()
    together = (clusters[sources] == clusters[rows, None]) & (clusters[rows, None] > 0) & (similarity > 0)

    def about(name: str, own: Mask, rival: Mask, voted: Vectors) -> dict[str, Vectors]:
        best = np.where(own, similarity, 0)
        return {
            f"{name}_vote": voted.clip(0, 1),
            f"{name}_nearest": best.max(1),
            f"{name}_support": (best * (own.cumsum(1, dtype=np.int8) <= 3)).sum(1) / 3,
            f"{name}_rival": np.where(rival, similarity, 0).max(1),
            f"{name}_cluster": (together & own).any(1).astype(np.float32) - (together & rival).any(1),
        }

    same_verdict, same_class = seeds.malicious[classes] == malicious[:, None], classes == guess[:, None]
    behind = np.where(same_verdict & (sources != rows[:, None]), sources, -1)
    weights = np.exp(similarity / FALLOFF)
    evidence, variety, blind = asked.depth.T
    return pl.DataFrame(
        {
            "malicious": malicious,
            "class": pl.Series(guess).set(pl.Series(~(agrees & seeds.named).any(1)), None),
            "behind": np.take_along_axis(behind, np.argsort(behind < 0, axis=1, kind="stable")[:, :3], 1),
            **about("verdict", same_verdict, ~same_verdict, (vote * agrees).sum(1)),
            **about(
                "category",
                same_class,
                ~same_class & (seeds.named[classes] | ~same_verdict),
                vote[np.arange(len(rows)), guess],
            ),
            "agreement": (weights * same_verdict).sum(1) / weights.sum(1),
            "thin": (THIN - np.log(evidence.clip(1))).clip(0),
            "evidence": np.log(evidence.clip(1, 12)),
            "variety": np.log(variety),
            "blind": blind,
            "clients": np.log(domains["clients"].to_numpy()[rows].clip(1, 50)),
        }
    ).with_columns(outbreak=outbreak(points, seeds))


def contradicted(points: Points, seeds: Seeds, rows: Rows) -> Mask:
    """Whether each of these judged domains has several near ones of the other verdict, and none as near of its own."""
    accused = np.zeros(len(points), bool)
    accused[seeds.rows] = seeds.malicious[seeds.classes]
    if not len(rows) or accused[seeds.rows].all() or not accused.any():
        return np.zeros(len(rows), bool)
    similarity, numbers = witnesses(points, seeds, points.take(rows), rows)
    opposed = accused[seeds.rows[numbers]] != accused[rows, None]
    return np.asarray((opposed & (similarity > NEAR + 0.1))[:, :2].sum(1) == 2)
