"""The traits that a model knows, and how much each counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from domclust.embedding.families import FAMILIES
from domclust.embedding.traits import Traits

MAX_TRAITS = 250_000
RAREST = 2_000  # a trait of one domain in this many weighs the most, so that weights mean the same in any large store
USUALLY_LOGGED = 0.85  # even a log that has a field leaves it empty at times
SHARE_POWER = 0.35  # a trait of one connection in a hundred keeps a fifth of its weight


@dataclass(frozen=True)
class Vocabulary:
    keys: NDArray[np.uint32]  # sorted
    families: NDArray[np.uint8]
    weights: NDArray[np.float32]

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {f"vocabulary.{name}": value for name, value in vars(self).items()}

    @classmethod
    def of(cls, arrays: Mapping[str, NDArray[Any]]) -> "Vocabulary":
        return cls(*(arrays[f"vocabulary.{field.name}"] for field in fields(cls)))

    def encode(self, traits: Traits) -> csr_array:
        """Connections by known traits."""
        places = np.searchsorted(self.keys, traits.keys)
        known = np.flatnonzero(np.append(self.keys, 0)[places] == traits.keys)
        matrix = traits.matrix[:, known]
        columns = places[known].astype(np.int32)[matrix.indices]
        return csr_array((matrix.data, columns, matrix.indptr), shape=(matrix.shape[0], len(self.keys)))

    def summarise(self, connections: csr_array, offsets: NDArray[np.int64]) -> tuple[csr_array, NDArray[np.float32]]:
        """Bags by weighted traits, in unit rows, and each row's length before it was scaled.

        A family with many traits in a bag is damped, so that none drowns the others.
        """
        summary = shares(connections, offsets)
        summary.data **= SHARE_POWER
        groups = np.arange(len(offsets) - 1).repeat(np.diff(summary.indptr)) * len(FAMILIES)
        groups += self.families[summary.indices]
        damping = np.bincount(groups, summary.data**2).clip(1).astype(np.float32) ** -0.25
        summary.data *= self.weights[summary.indices] * damping[groups]
        lengths = np.sqrt(csr_array((summary.data**2, summary.indices, summary.indptr), shape=summary.shape).sum(1))
        summary.data /= lengths.clip(1e-9).repeat(np.diff(summary.indptr))
        return summary, lengths


def shares(connections: csr_array, offsets: NDArray[np.int64]) -> csr_array:
    """For each bag and trait, the share of the bag's connections that have the trait."""
    sizes = np.diff(offsets)
    weights = (1 / sizes.clip(1)).astype(np.float32).repeat(sizes)
    members = np.arange(len(weights), dtype=np.int32)
    return csr_array((weights, members, offsets.astype(np.int32)), shape=(len(sizes), len(members))) @ connections


def fit_vocabulary(chunks: Sequence[Traits]) -> Vocabulary:
    """Keep the traits of two or more domains. A domain's connections must all be in one chunk."""
    keys, first, place = np.unique(np.concatenate([c.keys for c in chunks]), return_index=True, return_inverse=True)
    families = np.concatenate([chunk.families for chunk in chunks])[first]
    found = [(shares(chunk.matrix, chunk.offsets), chunk) for chunk in chunks]
    counts = np.bincount(place, np.concatenate([np.bincount(s.indices, minlength=len(c.keys)) for s, c in found]))
    has = np.concatenate([_families_of(summary, chunk.families) for summary, chunk in found])
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(MAX_TRAITS, np.count_nonzero(counts > 1))])
    families = families[kept]

    # Where only some logs have a family, having it at all says nothing about a domain: rarity is counted among
    # those that have it, and it weighs much less the fewer they are.
    optional = np.array([family.optional for family in FAMILIES.values()])
    with_path = has[:, list(FAMILIES).index("path")]
    logged = np.max([has[rows].mean(0) for rows in (with_path, ~with_path) if rows.mean() >= 0.02], axis=0)
    population = np.where(optional, has.sum(0), len(has))
    scale = np.array([family.weight for family in FAMILIES.values()]) * np.where(
        optional, (logged / USUALLY_LOGGED).clip(0, 1) ** 2, 1
    )
    rarity = np.log(((population[families] + 1) / counts[kept]).clip(1, RAREST))
    return Vocabulary(keys[kept], families, (scale[families] * np.sqrt(rarity)).astype(np.float32))


def _families_of(summary: csr_array, families: NDArray[np.uint8]) -> NDArray[np.bool_]:
    has = np.zeros((summary.shape[0], len(FAMILIES)), bool)
    has[np.arange(len(has)).repeat(np.diff(summary.indptr)), families[summary.indices]] = True
    return has
