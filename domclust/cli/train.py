"""`train` and `models`."""

from dataclasses import asdict
from enum import StrEnum
from itertools import pairwise
from typing import Annotated, Any

import typer

from domclust.cli.call import Call, command
from domclust.cli.ingest import Scheduler
from domclust.cli.tuning import tunable
from domclust.embedding.architectures import ARCHITECTURES
from domclust.embedding.losses import LOSSES
from domclust.errors import DomclustError

app = typer.Typer()
models = typer.Typer(help="List the models that are kept, or go back to one.", no_args_is_help=True)

LossName = StrEnum("LossName", {name: name for name in LOSSES})  # type: ignore[misc]
ArchitectureName = StrEnum("ArchitectureName", {name: name for name in ARCHITECTURES})  # type: ignore[misc]

Loss = Annotated[
    LossName | None, typer.Option(help="contrastive unless set. triplet, magnet and classification need verdicts.")
]
Architecture = Annotated[ArchitectureName | None, typer.Option(help="The network.")]
Seed = Annotated[
    int | None, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The same seed and data give the same model.")
]
Device = Annotated[str | None, typer.Option(metavar="NAME", help="auto, cpu or cuda.")]
Days = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="The window, back from the newest data: 30 unless set.")
]


@command(app)
@tunable
def train(
    call: Call,
    tuning: dict[str, Any],
    loss: Loss = None,
    architecture: Architecture = None,
    seed: Seed = None,
    device: Device = None,
    days: Days = None,
    scheduler: Scheduler = None,
    force: Annotated[
        bool, typer.Option("--force", help="Start afresh, and skip the check on held-out verdicts.")
    ] = False,
) -> None:
    """Fit the embedding to recent traffic, and to the verdicts if there are any.

    It starts from the current model, and replaces it only if the new one passes its checks.

    Example: domclust train --days 14 --seed 1
    """
    from domclust.steps.train import train
    from domclust.steps.train_options import TrainOptions

    result = train(
        call.store(), TrainOptions(loss, architecture, seed, device, days, tuning, force, scheduler), call.out
    )
    call.out.json([asdict(result)])
    if result.promoted:
        start = f", from {result.warm_start}" if result.warm_start else ""
        call.out.say(
            f"Model {result.model}: {result.loss}, {result.domains:,} domains, {result.verdicts:,} verdicts{start}."
        )
        call.out.say("Next: domclust cluster")


@command(models, "list")
def list_command(call: Call) -> None:
    """List the models that are kept, the newest first.

    Example: domclust models list
    """
    from domclust.store.models import list_models

    found = list_models(call.store())
    call.out.json(found)
    call.out.table(found, ("model", "current", "trained_at", "loss", "domains", "verdicts", "held_out_accuracy"))
    call.out.say("To go back to one: domclust models rollback MODEL" if found else "No model yet. Next: domclust train")


@command(models)
def rollback(
    call: Call, model: Annotated[str | None, typer.Argument(help="By default, the one before the current one.")] = None
) -> None:
    """Put an earlier model back in use. The next training starts from it.

    Example: domclust models rollback
    """
    from domclust.store.models import list_models

    store = call.store()
    if model is None:
        found = list_models(store)
        model = next((older["model"] for newer, older in pairwise(found) if newer["current"]), None)
    if model is None:
        raise DomclustError("No earlier model is kept. To see them: domclust models list")
    from domclust.steps.models import roll_back

    roll_back(store, model, call.out)
    call.out.json([{"model": model}])
    call.out.say(f"Model {model} is in use.")
