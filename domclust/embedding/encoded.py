"""Some domains' sampled connections in a model's terms: what every architecture is given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from domclust.embedding.traits import Traits, runs
from domclust.embedding.vocabulary import Vocabulary

CHUNK = 30_000  # connections


@dataclass(frozen=True)
class Encoded:
    connections: pl.DataFrame  # flat, grouped by domain and then by client
    matrix: csr_array  # connections by known traits
    vocabulary: Vocabulary

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        return runs(self.connections["domain"])

    @cached_property
    def weighted(self) -> tuple[csr_array, NDArray[np.float32]]:
        return self.vocabulary.summarise(self.matrix, self.offsets)

    @staticmethod
    def among(parts: Sequence[tuple[pl.DataFrame, Traits]], domains: pl.Series, vocabulary: Vocabulary) -> "Encoded":
        """These domains, out of chunks of connections with their traits."""
        frames, matrices = [], []
        for connections, traits in parts:
            kept = connections["domain"].is_in(domains.implode())
            frames.append(connections.filter(kept))
            matrices.append(vocabulary.encode(replace(traits, matrix=traits.matrix[kept.to_numpy()])))
        return Encoded(pl.concat(frames), vstack(matrices, format="csr"), vocabulary)


def chunks(connections: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Whole domains, about CHUNK connections at a time."""
    offsets = runs(connections["domain"])
    cuts = np.unique(np.append(offsets[np.searchsorted(offsets, range(0, len(connections), CHUNK))], len(connections)))
    return (connections[start:end] for start, end in zip(cuts[:-1].tolist(), cuts[1:].tolist(), strict=True))
