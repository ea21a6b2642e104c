"""Embedded domains. Each has a learnt vector, which generalises, and its weighted traits, which are exact."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from domclust.embedding.neighbours import Rows, Vectors


@dataclass(frozen=True)
class Points:
    stored: NDArray[np.float16]  # unit rows
    traits: csr_array  # unit rows
    evidence: Vectors  # the length of each trait vector before scaling: how much the domain's traffic says
    variety: Vectors  # the distinct URLs in its sample
    families: NDArray[np.uint8]  # of each column of `traits`

    def __len__(self) -> int:
        return len(self.stored)

    @cached_property
    def vectors(self) -> Vectors:
        return widen(self.stored)

    def take(self, rows: Rows | slice) -> "Points":
        return Points(self.stored[rows], self.traits[rows], self.evidence[rows], self.variety[rows], self.families)

    def similarity(self, others: "Points") -> Vectors:
        """These by a few others: the mean of the cosines of the vectors and of the traits."""
        overlap = self.traits @ others.traits.T if len(others) > 1 else self.traits @ others.traits.T.toarray()
        return np.asarray(self.vectors @ others.vectors.T + overlap) / 2

    @staticmethod
    def join(parts: Sequence["Points"]) -> "Points":
        return Points(
            np.concatenate([part.stored for part in parts]),
            vstack([part.traits for part in parts], format="csr"),
            np.concatenate([part.evidence for part in parts]),
            np.concatenate([part.variety for part in parts]),
            parts[0].families,
        )


def widen(halves: NDArray[np.float16]) -> Vectors:
    return np.asarray(halves, np.float32)
