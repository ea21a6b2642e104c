"""The thesis's view of a URL: bags of host, path and query tokens, each token a bag of byte trigrams."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import torch
from torch import Tensor

from domclust.embedding.ragged import gather, offsets_of, reduce

SEPARATORS = {"host": ".", "path": "/", "query": "&"}
BUCKETS = 2053
MOST_TOKENS, LONGEST_TOKEN = 32, 128


@dataclass(frozen=True)
class UrlPart:
    offsets: Tensor  # of each connection's tokens
    tokens: Tensor  # as numbers of distinct tokens
    trigram_offsets: Tensor  # of each distinct token's trigrams
    trigrams: Tensor

    @classmethod
    def of(cls, texts: pl.Series, device: torch.device) -> "UrlPart":
        lists = texts.fill_null("").str.split(SEPARATORS[texts.name]).list.head(MOST_TOKENS)
        lists = lists.list.filter(pl.element() != "")
        tokens = lists.explode().drop_nulls().str.head(LONGEST_TOKEN).rechunk().to_arrow().dictionary_encode()
        padded = (
            "^" + pl.Series(tokens.dictionary, dtype=pl.String) + "$"
        )  # so that a token of one letter has a trigram
        text = torch.tensor(np.frombuffer(padded.str.join().item().encode(), np.uint8)).long()
        codes = (text[:-2] * 65536 + text[1:-1] * 256 + text[2:]) % BUCKETS
        sizes = torch.tensor(padded.str.len_bytes().to_numpy().astype(np.int64)) - 2
        within = torch.arange(int(sizes.sum())) + 2 * torch.repeat_interleave(sizes)  # none spans two tokens
        counts, numbers = (
            torch.tensor(values.to_numpy().astype(np.int64)) for values in (lists.list.len(), tokens.indices)
        )
        return cls(*(part.to(device) for part in (offsets_of(counts), numbers, offsets_of(sizes), codes[within])))

    def project(self, weights: Tensor, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Trigram counts times `weights`, once for each distinct token of these connections; then the connections'
        offsets and items, as `reduce` takes them."""
        items, offsets = gather(self.offsets, rows)
        distinct, places = torch.unique(self.tokens[items], return_inverse=True)
        trigrams, bounds = gather(self.trigram_offsets, distinct)
        return reduce(weights, bounds, "sum", self.trigrams[trigrams]), offsets, places
