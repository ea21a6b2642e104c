"""What every command shares: its three common options, and the store and output that they select."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Concatenate, ParamSpec

import typer

from domclust.cli.output import Output
from domclust.store.store import Store

P = ParamSpec("P")

COMMON: dict[str, tuple[Any, object]] = {
    "store": (
        Annotated[Path, typer.Option(envvar="DOMCLUST_STORE", metavar="DIR", help="The store's folder.")],
        Path("domclust-store"),
    ),
    "as_json": (Annotated[bool, typer.Option("--json", help="Print JSON Lines.")], False),
    "quiet": (Annotated[bool, typer.Option("--quiet", "-q", help="Print nothing unless something goes wrong.")], False),
}


@dataclass(frozen=True)
class Call:
    path: Path
    out: Output

    def store(self, create: bool = False) -> Store:
        return Store(self.path, create)


def command(app: typer.Typer, name: str | None = None) -> Callable[[Callable[Concatenate[Call, P], None]], None]:
    """Register a command whose first parameter, a `Call`, stands for the common options."""

    def register(function: Callable[Concatenate[Call, P], None]) -> None:
        @functools.wraps(function)
        def run(*args: Any, store: Path, as_json: bool, quiet: bool, **options: Any) -> None:
            function(Call(store, Output(as_json, quiet)), *args, **options)

        parameters = [
            *list(inspect.signature(function).parameters.values())[1:],
            *(
                inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
                for key, (annotation, default) in COMMON.items()
            ),
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app.command(name)(run)

    return register
