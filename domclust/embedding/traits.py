"""Connections as a sparse matrix of traits, each known by a hash that is the same on every machine and version."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from xxhash import xxh32_intdigest

from domclust.embedding.families import FAMILIES, with_tokens


@dataclass(frozen=True)
class Traits:
    matrix: csr_array  # connections by traits, true where a connection has a trait
    keys: NDArray[np.uint32]  # each trait's hash
    families: NDArray[np.uint8]  # each trait's place in FAMILIES
    offsets: NDArray[np.int64]  # where each domain's connections begin


def with_totals(sample: pl.DataFrame, domains: pl.DataFrame) -> pl.DataFrame:
    """The sampled connections of `domains`, in order of domain and client, each with its domain's totals."""
    totals = domains.select("domain", "beacon", "period", domain_clients="clients", domain_connections="connections")
    return sample.join(totals, on="domain", maintain_order="left").sort("domain", "client", maintain_order=True)


def find_traits(connections: pl.DataFrame) -> Traits:
    """`connections` are as `with_totals` gives them."""
    values = with_tokens(connections.lazy()).select(**{name: family.values for name, family in FAMILIES.items()})
    rows, columns, keys, count = [], [], [], 0
    for column in values.collect():
        found = column.to_frame("value").with_row_index("row")
        found = (found.explode("value") if column.dtype == pl.List else found).drop_nulls()
        encoded = found["value"].rechunk().to_arrow().dictionary_encode()
        distinct = pl.Series(encoded.dictionary).cast(pl.String).cast(pl.Binary).to_list()
        seed = xxh32_intdigest(column.name.encode())
        keys.append(np.fromiter(map(xxh32_intdigest, distinct, repeat(seed)), np.uint32, len(distinct)))
        rows.append(found["row"].to_numpy().view(np.int32))
        columns.append(encoded.indices.to_numpy() + count)
        count += len(distinct)
    entries = np.concatenate(rows), np.concatenate(columns)
    matrix = csr_array((np.ones(len(entries[0]), bool), entries), shape=(len(connections), count))
    families = np.arange(len(keys), dtype=np.uint8).repeat([len(hashes) for hashes in keys])
    return Traits(matrix, np.concatenate(keys), families, runs(connections["domain"]))


def runs(values: pl.Series) -> NDArray[np.int64]:
    """The offsets of the runs of equal values."""
    return np.append(0, values.rle().struct["len"].to_numpy().cumsum(dtype=np.int64))
