"""The labelled traffic in ../shared as stores, prepared by score.py's code, with a third of the labels set aside."""

import copy
import csv
import runpy
import tempfile
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from domclust.steps.ingest import ingest
from domclust.steps.space import Space, current_space
from domclust.steps.train import train
from domclust.steps.train_options import TrainOptions
from domclust.store.store import Store

SHARED = Path(__file__).parents[3] / "shared"
SCRATCH = tempfile.TemporaryDirectory()


@cache
def score() -> dict[str, Any]:
    if not SHARED.is_dir():
        raise SystemExit(f"This benchmark needs the public data in {SHARED}.")
    return runpy.run_path(str(SHARED / "score.py"))


@cache
def corpus(name: str, host_only: bool = False) -> Any:
    return score()["Corpus"](SHARED / "traffic" / name, host_only)


@dataclass
class Labelled:
    name: str
    store: Store
    corpus: Any  # score.py's; in a mix, that of the malware
    ordinary: Any = None  # in a mix, the corpus of the other traffic

    def space(self, **tuning: Any) -> Space:
        train(self.store, TrainOptions(tuning=tuning, force=True))
        return current_space(self.store)

    def set_aside(self, space: Space) -> np.ndarray:
        """For each domain, whether nothing was fitted or chosen on it: every third family of c2urls, else a third."""
        names = space.table["domain"]
        if self.name == "c2urls":
            families = np.unique(self.corpus.categories)[2::3]
            return names.is_in(self.corpus.domains[np.isin(self.corpus.categories, families)].tolist()).to_numpy()
        return np.array([zlib.crc32(name.encode()) % 3 == 2 for name in names])


def rows_of(space: Space, domains: np.ndarray) -> np.ndarray:
    return space.table["domain"].search_sorted(pl.Series(domains.tolist())).to_numpy().astype(np.int64)


def single(name: str, host_only: bool = False) -> Labelled:
    source = corpus(name, host_only)
    return Labelled(name + ", hosts only" * host_only, store_of(source.requests, source.columns), source)


def mixed(host_only: bool = False) -> Labelled:
    web, malware = corpus("web", host_only), corpus("malware", host_only)
    columns = [name for name in web.columns if name in score()["MIXED_COLUMNS"]]
    requests = score()["mix"](web, malware, np.random.default_rng(0))
    return Labelled("mixed" + ", hosts only" * host_only, store_of(requests, columns), malware, web)


def mixed_urls() -> Labelled:
    """Up to 25 domains of each c2urls family among `web`, with nothing but URLs, which is all that c2urls has."""
    web, c2, rng = corpus("web"), copy.copy(corpus("c2urls")), np.random.default_rng(0)
    members = (np.flatnonzero(c2.categories == family) for family in np.unique(c2.categories))
    kept = np.concatenate([rng.permutation(rows)[:25] for rows in members])
    c2.domains, c2.verdicts, c2.categories = c2.domains[kept], c2.verdicts[kept], c2.categories[kept]
    c2.captures, names = [c2.captures[row] for row in kept], set(c2.domains)
    c2.requests = [row | {"client": row["domain"], "duration": ""} for row in c2.requests if row["domain"] in names]
    return Labelled("mixed, URLs only", store_of(score()["mix"](web, c2, rng), ["time", "client", "url"]), c2, web)


def store_of(requests: list[dict[str, Any]], columns: list[str]) -> Store:
    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    with (folder / "requests.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(requests)
    store = Store(folder / "store", create=True)
    ingest(store, [folder / "requests.csv"])
    return store
