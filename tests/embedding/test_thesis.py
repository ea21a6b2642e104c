from collections import Counter

import polars as pl
import pytest
import torch

from domclust.embedding.ragged import reduce
from domclust.embedding.trigrams import BUCKETS, UrlPart


@pytest.mark.parametrize("paths", [["/a/café/a", None, "/", "/gate.php//x"], [None, None]])
def test_trigram_counts_equal_a_plain_loop(paths):
    part = UrlPart.of(pl.Series("path", paths, pl.String), torch.device("cpu"))
    tokens, offsets, items = part.project(torch.eye(BUCKETS), torch.arange(len(paths)))
    for path, counts in zip(paths, reduce(tokens, offsets, "sum", items), strict=True):
        padded = [f"^{token}$".encode() for token in (path or "").split("/") if token]
        expected = Counter(int.from_bytes(t[i : i + 3]) % BUCKETS for t in padded for i in range(len(t) - 2))
        assert {code: count for code, count in enumerate(counts.tolist()) if count} == expected
