"""The judged domains, ready to be asked about others: by a vote of all, and as witnesses one by one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from domclust.embedding.neighbours import Index, Rows, Vectors, nearest
from domclust.embedding.points import Points

Mask = NDArray[np.bool_]

WITNESSES = 6  # the nearest judged domains of each verdict
NEAR = 0.5
UNSHARED = 0.3  # the most similar that two domains can count as, if they share no traits
VOTERS, VOTING_CLASSES = 1_200, 40
EXACT_SHARE = 0.7  # of the vote's kernel; the rest is learnt
RIDGE = 0.15


@dataclass(frozen=True)
class Seeds:
    rows: Rows  # in the points
    classes: Rows  # from 0; a class is a verdict with a category, or with none
    malicious: Mask  # for each class
    named: Mask  # for each class, whether it has a category

    @cached_property
    def accused(self) -> Mask:
        """For each seed, whether it is malicious."""
        return self.malicious[self.classes]


class Panel:
    def __init__(self, points: Points, seeds: Seeds, questions: int) -> None:
        """`questions` is about how many domains will be asked about."""
        self.points, self.seeds = points, seeds
        sides = (np.flatnonzero(seeds.accused == verdict) for verdict in (False, True))
        self.sides = [(side, Index(points.decode(seeds.rows[side]), questions)) for side in sides if len(side)]

        # The vote's cost grows with its voters and classes. The largest classes vote, and take turns to send voters.
        self.voting = np.sort(np.argsort(-np.bincount(seeds.classes), kind="stable")[:VOTING_CLASSES])
        turns = pl.DataFrame({"class": seeds.classes}).select(pl.int_range(pl.len()).shuffle(0).over("class"))
        voters = turns.to_series().to_numpy().argsort(kind="stable")
        voters = voters[np.isin(seeds.classes[voters], self.voting)][:VOTERS]
        self.silent = ~np.isin(np.arange(len(seeds.rows)), voters)
        judged = points.take(seeds.rows[voters])
        learnt = judged.vectors[:, : points.learnt]
        kernel = EXACT_SHARE * (judged.traits @ judged.traits.T).toarray() + (1 - EXACT_SHARE) * learnt @ learnt.T
        targets = seeds.classes[voters, None] == self.voting
        weights = np.linalg.solve(kernel + RIDGE * np.eye(len(voters)), targets).astype(np.float32)
        self.by_trait = judged.traits.T @ (EXACT_SHARE * weights)
        self.by_column = learnt.T @ ((1 - EXACT_SHARE) * weights)

    def votes(self, asked: Points) -> Vectors:
        """`asked` by `voting` classes: a kernel ridge regression, which discounts what several classes share."""
        return np.asarray(asked.traits @ self.by_trait + asked.vectors[:, : asked.learnt] @ self.by_column)

    def witnesses(self, asked: Points, rows: Rows) -> tuple[Vectors, Rows]:
        """The similarity and seed number of the nearest seeds to each of `asked`, best first, and never itself.

        Each verdict is searched alone, so that a thousand legitimate neighbours cannot hide a malicious one.
        """
        found = [(side, *index.search(asked.vectors, WITNESSES)) for side, index in self.sides]
        similarities = np.concatenate([similarity for _, similarity, _ in found], axis=1)
        numbers = np.concatenate([side[places] for side, _, places in found], axis=1)
        similarities[self.seeds.rows[numbers] == rows[:, None]] = 0
        order = np.argsort(-similarities, axis=1, kind="stable")
        similarities, numbers = (
            np.take_along_axis(similarities, order, 1).clip(0, 1),
            np.take_along_axis(numbers, order, 1),
        )
        # Whatever a network has learnt, domains that share next to no traits are not near.
        close = np.flatnonzero(similarities[:, 0] > UNSHARED)
        overlap = (asked.traits[close] * self.points.traits[self.seeds.rows[numbers[close, 0]]]).sum(1)
        similarities[close] *= ((UNSHARED + 2 * overlap) / similarities[close, 0]).clip(0, 1)[:, None]
        return similarities, numbers

    def outbreak(self) -> float:
        """The share of the store that is near a malicious verdict, which stands in for the base rate."""
        points, accused = self.points, self.seeds.rows[self.seeds.accused]
        if not len(accused):
            return 0.0
        others = np.setdiff1d(np.arange(0, len(points), len(points) // 2000 + 1), self.seeds.rows)
        similarities = nearest(points.decode(others), points.decode(accused[:: len(accused) // 2000 + 1]), 1)[0]
        return float((similarities > NEAR).sum() / (len(others) + 20))  # a handful of domains shows no base rate
