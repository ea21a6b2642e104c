"""The losses' own options, declared once for the commands that train."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

TUNING: dict[str, tuple[type, str]] = {
    "steps": (int, "Steps of training."),
    "batch": (int, "Bags in each step."),
    "random_bags": (int, "cpc-random: K, the random bags in each step."),
    "push": (float, "triplet: c, the weight of keeping classes apart."),
    "centres": (int, "magnet: K, the clusters of each class."),
    "gap": (float, "magnet: alpha, the gap wanted between classes."),
    "refresh": (int, "magnet: steps between refreshes of the cluster index."),
    "index": (str, "magnet: kmeans or spectral."),
}


def tunable(function: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `tuning` parameter with those options. It gets the given ones, as fields of `Training`."""

    @functools.wraps(function)
    def run(*args: Any, **options: Any) -> None:
        tuning = {name: value for name in TUNING if (value := options.pop(name)) is not None}
        function(*args, tuning=tuning, **options)

    kept = [parameter for name, parameter in inspect.signature(function).parameters.items() if name != "tuning"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind | None, typer.Option(help=text)],
        )
        for name, (kind, text) in TUNING.items()
    ]
    run.__signature__ = inspect.Signature([*kept, *added])  # type: ignore[attr-defined]
    return run
