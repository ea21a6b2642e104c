"""`evaluate`: its tables, and its curves drawn in the terminal."""

import math
from datetime import datetime
from string import ascii_lowercase
from typing import Annotated, Any

import typer

from domclust.cli.call import Call, command
from domclust.cli.experiment import Losses, Seed, names
from domclust.cli.options import moment
from domclust.cli.output import Output
from domclust.cli.tuning import tunable
from domclust.embedding.architectures import ARCHITECTURES

app = typer.Typer()

HEADINGS = {
    "accuracy": "accuracy",
    "mean_recall": "recall",
    "detection_rate": "detected",
    "false_positive_rate": "false pos",
    "homogeneity": "homog",
    "separation": "separ",
    "ratio": "ratio",
}
CURVES = (
    ("Accuracy over the steps of training", "learning_curve", "step", "accuracy"),
    ("Separation over homogeneity, over the steps of training", "learning_curve", "step", "ratio"),
    ("Accuracy against the number of seeds", "seed_curve", "seeds", "accuracy"),
)


@command(app)
@tunable
def evaluate(
    call: Call,
    tuning: dict[str, Any],
    loss: Losses = None,
    architecture: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"{', '.join(ARCHITECTURES)}. Repeatable.")
    ] = None,
    by_time: Annotated[
        bool, typer.Option("--by-time", help="Test on one day's new domains, and train on the days before.")
    ] = False,
    day: Annotated[
        datetime | None, typer.Option(parser=moment, metavar="DATE", help="That day. Default: the last possible.")
    ] = None,
    two_classes: Annotated[bool, typer.Option("--two-classes", help="Use verdicts alone, not categories.")] = False,
    curves: Annotated[bool, typer.Option(help="Draw the curves.")] = True,
    seed: Seed = 0,
) -> None:
    """Compare losses and baselines on verdicts that they were not trained on.

    It trains a fresh model for each, and guesses a held-out third of the verdicts from their three nearest judged
    domains. The store's own model is left as it is.

    Example: domclust evaluate --by-time --loss contrastive --loss magnet
    """
    from domclust.steps import evaluate as step

    options = step.EvaluateOptions(
        names(loss), names(architecture), by_time, day.date() if day else None, two_classes, seed, tuning
    )
    results = step.evaluate(call.store(), options, call.out)
    call.out.json(results)
    if call.out.for_person:
        _show(call.out, dict(zip(ascii_lowercase, results, strict=False)), curves)


def _show(out: Output, results: dict[str, dict[str, Any]], curves: bool) -> None:
    first = results["a"]
    which = f"first seen on {first['test_day']}" if first["test_day"] else "at random"
    out.say(f"{first['taught']:,} verdicts taught, and {first['held_out']:,} held out ({which}).")
    out.say(f"Always guessing the commonest class scores {first['majority']:.3f}.")
    out.say()
    rows = [
        {"model": f"{letter}  {result['architecture']} {result['loss'] or 'model'}"}
        | {heading: result[key] for key, heading in HEADINGS.items()}
        for letter, result in results.items()
    ]
    out.table(rows, list(rows[0]))
    out.say()
    recalls = [
        {"recall": name} | {letter: result["recall"][name] for letter, result in results.items()}
        for name in first["recall"]
    ]
    out.table(recalls, list(recalls[0]))
    for title, curve, x, y in CURVES if curves else ():
        lines = {k: [(p[x], p[y]) for p in result[curve] if p[y] is not None] for k, result in results.items()}
        _draw(out, title, {letter: points for letter, points in lines.items() if points}, logarithmic=x == "seeds")
    out.say("To use a loss: domclust train --loss NAME")


def _draw(out: Output, title: str, lines: dict[str, list[tuple[int, float]]], logarithmic: bool) -> None:
    from plotext import figure

    ticks = sorted({x for points in lines.values() for x, _ in points})
    if len(ticks) < 2:
        return
    place = {x: math.log(x) if logarithmic else x for x in ticks}
    figure.clear()
    figure.plot_size(80, 14)
    figure.title(title)
    for letter, points in reversed(lines.items()):  # the first model is drawn on top
        if len(points) == 1:  # a model that is not trained stays level
            points = [*points, (ticks[-1], points[0][1])]
        figure.draw(figure.signal([place[x] for x, _ in points], [y for _, y in points], marker=letter).lines())
    figure.ruler("x").ticks(list(place.values()), list(map(str, ticks)))
    for line in ["", *figure.build().string(colorless=True).splitlines()]:
        out.say(line.rstrip())
