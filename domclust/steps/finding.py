"""From the paths that a user names to the files behind them."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from domclust.errors import DomclustError
from domclust.store.inputs import stamp_of
from domclust.store.store import CATALOG

STDIN = "-"


@dataclass(frozen=True)
class Input:
    """A `named` file was asked for itself, not found in a folder. A `piped` one is a copy of a stream."""

    path: Path
    name: str
    stamp: str
    named: bool
    piped: bool = False

    @property
    def size(self) -> int:
        return int(self.stamp.split()[0])


def check_paths(paths: Sequence[Path | str]) -> None:
    for path in paths:
        if str(path) != STDIN and not Path(path).exists():
            raise DomclustError(f"There is no file or folder {_printable(path)}.")


def find_inputs(paths: Sequence[Path | str], scratch: Path) -> list[Input]:
    """Streams are copied to `scratch`, since a log is read once to know it and once more to parse it."""
    check_paths(paths)
    inputs: list[Input] = []
    for index, path in enumerate(map(Path, paths)):
        if str(path) != STDIN and path.is_dir():
            inputs += _files_in(path)
        elif str(path) != STDIN and path.is_file():
            inputs.append(Input(path, _printable(path), stamp_of(path), named=True))
        else:
            with (copy := scratch / f"piped-{index}").open("wb") as target:
                shutil.copyfileobj(sys.stdin.buffer if str(path) == STDIN else path.open("rb"), target)
            inputs.append(
                Input(copy, "stdin" if str(path) == STDIN else _printable(path), stamp_of(copy), named=True, piped=True)
            )
    return inputs


def _files_in(folder: Path) -> Iterator[Input]:
    """Links are followed, as Zeek's `current` is one. Hidden files and stores are passed over."""

    visited = set()
    closed: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=closed.append, followlinks=True):
        if CATALOG in files or Path(parent).resolve() in visited:
            folders.clear()
            continue
        visited.add(Path(parent).resolve())
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(files) if not name.startswith(".")):
            if path.is_file():
                yield Input(path, _printable(path), stamp_of(path), named=False)
    for path in (Path(error.filename) for error in closed):  # opening it fails again, and is reported like a file
        yield Input(path, _printable(path), "0", named=False)


def _printable(path: Path | str) -> str:
    return os.fsencode(path).decode(errors="replace")
