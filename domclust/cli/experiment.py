"""`experiment bags` and `experiment table`."""

from pathlib import Path
from statistics import mean
from typing import Annotated, Any

import typer

from domclust.cli.call import Call, command
from domclust.cli.tuning import tunable
from domclust.embedding.losses import LOSSES
from domclust.evaluation.options import TableExperiment, TableMethod

app = typer.Typer()
experiment = typer.Typer(help="Run the two papers' experiments on public tables, or on your own.", no_args_is_help=True)
app.add_typer(experiment, name="experiment")

Seed = Annotated[int, typer.Option(min=0, max=10**6, metavar="N", help="Fixes every random choice.")]
Losses = Annotated[list[str] | None, typer.Option("--loss", metavar="NAME", help=f"{', '.join(LOSSES)}. Repeatable.")]


def names(values: list[str] | None) -> list[str]:
    """Of an option that may be repeated, or given a list with commas."""
    return list(dict.fromkeys(name.strip() for value in values or () for name in value.split(",") if name.strip()))


@command(experiment)
@tunable
def bags(
    call: Call,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", exists=True, dir_okay=False, help="Parquet or CSV.")
    ],
    tuning: dict[str, Any],
    loss: Losses = None,
    architecture: Annotated[str, typer.Option(metavar="NAME", help="default, thesis or mean.")] = "default",
    folds: Annotated[int, typer.Option(min=2, metavar="N", help="Folds of cross-validation.")] = 5,
    seed: Seed = 0,
) -> None:
    """The thesis's experiment: 3-NN accuracy of embedded bags, under stratified cross-validation.

    A file has a row an instance, with the columns bag, label and the features (as columns, or one column of lists).

    Example: domclust experiment bags mil/*.parquet --loss triplet
    """
    from domclust.steps.experiment import experiment_bags

    rows: list[dict[str, Any]] = []
    for name in names(loss) or ["contrastive"]:
        found = []
        for file in files:
            found.append(experiment_bags(file, architecture, tuning | {"loss": name, "seed": seed}, folds, call.out))
            call.out.json(found[-1:])
        means = {key: mean(row[key] for row in found) for key in ("accuracy", "majority", "mean_recall")}
        rows += found + [found[0] | means | {"dataset": "mean", "bags": None, "ratio": None}] * (len(found) > 1)
    call.out.table(rows, ("dataset", "loss", "bags", "accuracy", "majority", "mean_recall", "ratio"), limit=None)
    call.out.say("majority: the accuracy of always guessing the commonest class. ratio: separation over homogeneity.")


@command(experiment)
def table(
    call: Call,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, plain or gzipped, or Parquet.")],
    method: Annotated[TableMethod, typer.Option(case_sensitive=False)] = TableExperiment.method,
    label_column: Annotated[str, typer.Option(metavar="NAME", help="The truth.")] = TableExperiment.label_column,
    ignore: Annotated[list[str] | None, typer.Option(metavar="NAMES", help="Columns that are not features.")] = None,
    normal: Annotated[str, typer.Option(metavar="LABEL", help="The harmless class.")] = TableExperiment.normal,
    labelled: Annotated[
        float, typer.Option(min=1e-6, max=0.99, metavar="SHARE", help="semi-em: the rows whose label it sees.")
    ] = TableExperiment.labelled,
    alpha: Annotated[float, typer.Option(help="semi-em: the weight of a labelled row.")] = TableExperiment.alpha,
    components: Annotated[int | None, typer.Option(metavar="K", help="Default: chosen by BIC.")] = None,
    dimensions: Annotated[int | None, typer.Option(metavar="N", help="Principal components to keep.")] = None,
    trials: Annotated[int, typer.Option(min=1, metavar="N", help="Seeds to average over.")] = TableExperiment.trials,
    as_published: Annotated[bool, typer.Option("--as-published", help="Use the report's own settings.")] = False,
    subsets: Annotated[bool, typer.Option("--subsets", help="A trial on each of 20 subsets with 1% attacks.")] = False,
    test: Annotated[Path | None, typer.Option(metavar="FILE", help="Score on this table instead.")] = None,
    rules: Annotated[Path | None, typer.Option(metavar="FILE", help="rules: TOML. Default: ours for NSL-KDD.")] = None,
    seed: Seed = 0,
) -> None:
    """The EM report's experiment: classify a table's rows with no labels, a few, or rules.

    em reports the purity of the components; semi-em is scored on the rows whose label it did not see; rules are
    scored as normal against attack.

    Example: domclust experiment table train20.csv.gz --label-column category --ignore attack,difficulty
    """
    from domclust.steps.experiment import experiment_table

    options = TableExperiment(
        *(method, label_column, tuple(names(ignore)), normal, labelled, trials, seed, as_published, subsets),
        *(components, dimensions, alpha, test, rules),
    )
    found = experiment_table(file, options, call.out)
    call.out.json([found])
    call.out.facts(found)
