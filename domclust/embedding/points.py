"""Embedded domains. Each has a learnt vector, which generalises, and its weighted traits, which are exact."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from domclust.embedding.neighbours import Rows, Vectors

# How much a domain's traffic says: the length of its trait vector before scaling, the distinct URLs in its sample,
# and the share of that sample whose URL has no more than a host.
DEPTH = ("evidence", "variety", "blind")


@dataclass(frozen=True)
class Points:
    stored: NDArray[np.float16]  # unit rows
    traits: csr_array  # unit rows
    depth: Vectors  # by DEPTH
    families: NDArray[np.uint8]  # of each column of `traits`
    learnt: int  # how many of a vector's first columns the network learnt; the rest is a noisy sketch of the traits

    def __len__(self) -> int:
        return len(self.stored)

    @cached_property
    def vectors(self) -> Vectors:
        return np.asarray(self.stored, np.float32)

    def decode(self, rows: Rows, width: int | None = None) -> Vectors:
        """Some rows of `vectors`, without converting all."""
        return np.asarray(self.stored[rows, :width], np.float32)

    def take(self, rows: Rows | slice) -> "Points":
        if isinstance(rows, np.ndarray) and len(rows) and (np.diff(rows) == 1).all():  # a run needs no copy
            start, end, ends = rows[0], rows[-1] + 1, self.traits.indptr[rows[0] : rows[-1] + 2]
            run = slice(ends[0], ends[-1])
            traits = csr_array((len(rows), len(self.families)), dtype=np.float32)
            traits.data, traits.indices, traits.indptr = self.traits.data[run], self.traits.indices[run], ends - ends[0]
            return replace(self, stored=self.stored[start:end], traits=traits, depth=self.depth[start:end])
        return replace(self, stored=self.stored[rows], traits=self.traits[rows], depth=self.depth[rows])

    def similarity(self, other: "Points") -> Vectors:
        """Each of these to the mean of `other`: the mean of the cosines of the vectors and of the traits."""
        centre = other.vectors.mean(0)
        blocks = np.array_split(self.stored, len(self) // 1000 + 1)  # widened within the cache
        learnt = np.concatenate([block.astype(np.float32) @ centre for block in blocks])
        return np.asarray((learnt + self.traits @ other.traits.mean(0)) / 2)

    @staticmethod
    def none() -> "Points":
        depth = np.zeros((0, len(DEPTH)), np.float32)
        return Points(
            np.zeros((0, 1), np.float16), csr_array((0, 0), dtype=np.float32), depth, np.zeros(0, np.uint8), 1
        )

    @staticmethod
    def join(parts: Sequence["Points"]) -> "Points":
        return replace(
            parts[0],
            stored=np.concatenate([part.stored for part in parts]),
            traits=vstack([part.traits for part in parts], format="csr"),
            depth=np.concatenate([part.depth for part in parts]),
        )
