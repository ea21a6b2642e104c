"""The papers' experiments, on files. They need no store."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from domclust.clustering.gaussians import Labels
from domclust.clustering.mixture import MixtureOptions
from domclust.errors import DomclustError, UsageError, require_known
from domclust.evaluation.datasets import classes_of, find_column, numbers_of, parse_table, without
from domclust.evaluation.options import TableExperiment, TableMethod
from domclust.evaluation.table import (
    KDD_RULES,
    Table,
    anomaly_auc,
    labelled_at_random,
    mixture_trial,
    rare_attack_subsets,
    rules_trial,
    summarise,
)
from domclust.steps.files import reading
from domclust.steps.observer import SILENT, Observer
from domclust.verdicts.conditions import cause
from domclust.verdicts.rules import cast_votes, parse_rules

PUBLISHED = MixtureOptions(components=8, dimensions=6, ridge=1e-4, floor=0, restarts=1, sample=10**7)


def experiment_bags(
    path: Path,
    architecture: str = "default",
    training: Mapping[str, Any] | None = None,
    folds: int = 5,
    observer: Observer = SILENT,
) -> dict[str, Any]:
    """`training` overrides fields of the architecture's `Training`. A bag takes the highest label of its rows."""
    import torch

    from domclust.embedding.ragged import offsets_of
    from domclust.embedding.table_networks import TABLE_NETWORKS
    from domclust.embedding.tables import TableBags
    from domclust.evaluation.bags import cross_validate

    require_known("architecture", architecture, TABLE_NETWORKS)
    options = replace(TABLE_NETWORKS[architecture].training_defaults, **(training or {}))
    dataset = path.name.removesuffix(".gz").rsplit(".", 1)[0]
    with _table(path, "label") as frame, observer.progress(dataset, folds) as advance:
        bag = find_column(frame, "bag")
        if frame[bag].has_nulls():
            raise DomclustError("some rows have no bag. Every row needs one.")
        frame = frame.sort(bag, maintain_order=True)
        labels, names = classes_of(frame[find_column(frame, "label")])
        offsets = offsets_of(torch.tensor(frame[bag].rle().struct["len"].to_list()))
        bags = TableBags(offsets, torch.from_numpy(numbers_of(without(frame, ["bag", "label"]))))
        labels = np.maximum.reduceat(labels, offsets[:-1].numpy())
        found = cross_validate(bags, labels, names, architecture, options, folds, lambda: advance(1))
    loss = None if architecture == "mean" else options.loss
    return {"dataset": dataset, "architecture": architecture, "loss": loss} | found


def experiment_table(path: Path, options: TableExperiment, observer: Observer = SILENT) -> dict[str, Any]:
    """With a `test` file, the mixture is fitted to `path` and scored on that."""
    if options.method == TableMethod.rules and (options.test or options.subsets):
        raise UsageError("Rules are scored on all rows of the one file, so --test and --subsets do not apply.")
    with _table(path, options.label_column) as frame:
        rows = len(frame)
        if options.test:
            with _table(options.test, options.label_column) as test:
                frame = pl.concat([frame, _aligned(test, frame.columns)], how="vertical_relaxed")
        labels, names = classes_of(frame[find_column(frame, options.label_column)])
        features = without(frame, [options.label_column, *options.ignore])
        malicious = np.array(names) != options.normal.lower()
        if options.method != TableMethod.rules:
            vectors = numbers_of(features, logarithm=not options.as_published)
            table = Table(vectors, labels, names, None if malicious.all() else malicious)
            _warn_of_leaks(features, labels, observer)
            return {"method": options.method.value, "rows": rows} | _mixtures(table, rows, options, observer)
        if malicious.all():
            raise DomclustError(f"no row has the label {options.normal!r}. Name the harmless one with --normal.")
    with reading(options.rules or KDD_RULES, "" if options.rules else " Give this table's rules with --rules.") as text:
        votes = cast_votes(parse_rules(text, features.schema), features)
    return {"method": options.method.value, "rows": rows} | rules_trial(votes, malicious[labels])


def _mixtures(table: Table, rows: int, options: TableExperiment, observer: Observer) -> dict[str, Any]:
    fitted = np.arange(len(table.labels)) < rows
    table, test = table.take(fitted), table.take(~fitted) if options.test else None
    base = PUBLISHED if options.as_published else MixtureOptions()
    given = {
        name: value for name in ("components", "dimensions", "alpha") if (value := getattr(options, name)) is not None
    }
    share = options.labelled if options.method == TableMethod.semi_em else 0
    if options.subsets:
        parts = list(rare_attack_subsets(table, share, options.seed))
    else:
        parts = [labelled_at_random(table, share, options.seed + trial) for trial in range(options.trials)]
    trials = []
    with observer.progress("Fitting mixtures", len(parts)) as advance:
        for seed, (part, taught) in enumerate(parts, options.seed):
            anomaly = {"anomaly_auc": anomaly_auc(part.take(~taught))} if options.subsets else {}
            trials.append(mixture_trial(part, taught, replace(base, seed=seed, **given), test) | anomaly)
            advance(1)
    return summarise(trials)


def _aligned(test: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    return test.select(pl.col(find_column(test, name)).alias(name) for name in columns)


def _warn_of_leaks(features: pl.DataFrame, labels: Labels, observer: Observer) -> None:
    for column in features.select(pl.selectors.string()):
        if pl.DataFrame({"value": column, "label": labels}).n_unique() == column.n_unique():
            observer.warn(f"The column {column.name} gives the label away. Leave it out with --ignore.")


@contextmanager
def _table(path: Path, label: str) -> Iterator[pl.DataFrame]:
    """Parquet, or delimited text. A failure inside the block is told with the file's name."""
    if path.suffix.lower() != ".parquet":
        with reading(path) as text:
            yield parse_table(text, label)
        return
    try:
        with path.open("rb") as file:
            yield pl.read_parquet(file)
    except (DomclustError, pl.exceptions.PolarsError) as error:
        raise DomclustError(f"{path}: {cause(error)}") from None
