"""Simulated analysts: some true verdicts are taught, and the signals of the other domains are kept with the truth."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchmarks.quality.corpora import Labelled, rows_of, score
from domclust.steps.space import Space
from domclust.verdicts.panel import Panel
from domclust.verdicts.propagation import seeds_of
from domclust.verdicts.queue import choose
from domclust.verdicts.signals import signals

Lesson = tuple[str, np.ndarray, np.ndarray]  # its name, the rows that are taught, and the rows that are scored


def truth_of(data: Labelled, space: Space) -> pl.DataFrame:
    """The space's table with each domain's true verdict and category, where they are known."""
    truth = {}
    if data.ordinary:
        infected = {name for row in data.corpus.requests for name in score()["suffixes"](row)}
        kinds = dict(zip(data.ordinary.domains, data.ordinary.categories, strict=True))
        truth = {name: ("legitimate", kinds.get(name)) for name in space.table["domain"] if name not in infected}
    truth |= zip(data.corpus.domains, zip(data.corpus.verdicts, data.corpus.categories, strict=True), strict=True)
    rows = [(str(name), str(verdict), category and str(category)) for name, (verdict, category) in truth.items()]
    known = pl.DataFrame(rows, ["domain", "verdict", "category"], orient="row", infer_schema_length=None)
    return space.table.join(known, on="domain", how="left", maintain_order="left")


def teach(space: Space, truth: pl.DataFrame, taught: np.ndarray, scored: np.ndarray) -> pl.DataFrame:
    shown = pl.int_range(pl.len()).is_in(taught.tolist())
    seeds, kinds = seeds_of(truth.with_columns(pl.when(shown).then(pl.col("verdict", "category"))))
    found = signals(Panel(space.points, seeds, len(scored)), truth, scored).drop("behind")
    return found.with_columns(
        row=scored,
        bad=truth["verdict"][scored] == "malicious",
        named_right=kinds["category"].gather(found["class"]).eq_missing(truth["category"][scored]),
        familiar=truth["category"][scored].is_in(kinds["category"].implode()).fill_null(False),
    )


def trials(data: Labelled) -> pl.DataFrame:
    space, rng = data.space(), np.random.default_rng(1)
    truth, aside = truth_of(data, space), data.set_aside(space)
    lessons = _mixed(data, space, truth, rng) if data.ordinary else _single(data, space, rng)
    found = pl.concat(teach(space, truth, *rows).with_columns(task=pl.lit(task)) for task, *rows in lessons)
    return found.with_columns(store=pl.lit(data.name), aside=aside[found["row"].to_numpy()])


def _single(data: Labelled, space: Space, rng: np.random.Generator) -> Iterator[Lesson]:
    rows, families = rows_of(space, data.corpus.domains), np.unique(data.corpus.categories)
    for _ in range(60):
        seeds, rest = data.corpus.draw(rng, rng.choice(families, len(families) // 2, replace=False))
        yield "half the categories", rows[seeds], rows[rng.permutation(rest)[:1000]]
    for turn, scale in enumerate((0.8, 0.9, 1.0, 1.1, 1.2)):
        budget, even = round(scale * len(rows) * (0.1 if len(rows) < 1000 else 0.03)), np.ones(len(rows), np.float32)
        picks = choose(space.points, rows, even, even, budget, turn, hunt_only=False)[0]
        yield "the queue", picks, np.setdiff1d(rows, picks)


def _mixed(data: Labelled, space: Space, truth: pl.DataFrame, rng: np.random.Generator) -> Iterator[Lesson]:
    rows, malicious = rows_of(space, data.corpus.domains), data.corpus.verdicts == "malicious"
    bad, good = rows[malicious], np.setdiff1d(np.flatnonzero(truth["verdict"].eq_missing("legitimate")), rows)
    named = np.intersect1d(good, np.flatnonzero(truth["category"].is_not_null()))
    for turn in range(20):
        seeds, rest = data.corpus.draw(rng, np.unique(data.corpus.categories[malicious]))
        seeds, rest, trusted = rows[seeds], rows[rest[malicious[rest]]], rng.choice(named, 200, replace=False)
        lessons = {"malicious only": (seeds, rest), "one verdict": (rng.choice(seeds, 1), rest)}
        if turn < 10:
            lessons["legitimate only"] = trusted, bad
            lessons["both verdicts"] = np.append(seeds, trusted[:60]), rest
            lessons["a large feed"] = rng.choice(bad, len(bad) // 2, replace=False), bad
        for task, (taught, others) in lessons.items():
            yield task, taught, np.setdiff1d(np.union1d(good, others), taught)
