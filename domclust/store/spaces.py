"""The space: every stored domain's totals, cluster and embedding under one model. All of it can be recomputed."""

import shutil
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from domclust.errors import DomclustError
from domclust.store.store import Store

if TYPE_CHECKING:
    from domclust.embedding.points import Points


@dataclass(frozen=True)
class State:
    model: str
    generation: int  # of the traffic that it covers
    ignored: list[list[str]]  # the ignore lists that it was made with
    table: int = 0  # the numbers of its two folders
    points: int = 0
    clustered: bool = False  # under this model


def read_state(store: Store) -> State | None:
    return State(**state) if (state := store.get("space")) else None


def read_table(store: Store, state: State) -> pl.DataFrame:
    path = _folder(store, "table", state.table) / "domains.parquet"
    try:
        return pl.read_parquet(path, glob=False)
    except (FileNotFoundError, pl.exceptions.PolarsError):
        raise _damaged(path) from None


def read_array(store: Store, state: State, name: str) -> Any:
    """Mapped, so that a command reads only what it uses."""
    path = _folder(store, "points", state.points) / f"{name}.npy"
    try:
        return np.load(path, mmap_mode="r").view(np.ndarray)
    except (FileNotFoundError, ValueError, EOFError):
        raise _damaged(path) from None


def read_points(store: Store, state: State) -> "Points":
    from scipy.sparse import csr_array

    from domclust.embedding.points import Points

    names = ("vectors", "weights", "traits", "offsets", "depth", "families", "learnt")
    vectors, weights, traits, offsets, depth, families, learnt = (read_array(store, state, name) for name in names)
    return Points(
        vectors,
        csr_array((weights, traits, offsets), shape=(len(vectors), len(families))),
        depth,
        families,
        learnt.item(),
    )


def write_space(store: Store, state: State, table: pl.DataFrame, points: "Points | None" = None) -> State:
    """Put the files in place, the points only if given. They count once `commit_space` is committed."""
    number = max(old.table, old.points) + 1 if (old := read_state(store)) else 1
    with store.staging() as staging:
        (folder := staging / "table").mkdir()
        with (folder / "domains.parquet").open("wb") as file:
            table.write_parquet(file, compression="lz4")
        store.publish(folder, f"space/table-{number}")
        if points is not None:
            (folder := staging / "points").mkdir()
            traits: dict[str, Any] = {
                "weights": points.traits.data,
                "traits": points.traits.indices,
                "offsets": points.traits.indptr,
            }
            facts: dict[str, Any] = {"depth": points.depth, "families": points.families}
            for name, array in (
                {"vectors": points.stored, "learnt": np.array([points.learnt])} | traits | facts
            ).items():
                np.save(folder / name, array)
            store.publish(folder, f"space/points-{number}")
    return replace(state, table=number, points=state.points if points is None else number)


def commit_space(store: Store, state: State) -> None:
    """The folders of the state before it stay, for readers that have just looked it up."""
    kept = [known for known in (state, read_state(store)) if known]
    folders = {_folder(store, kind, getattr(known, kind)) for known in kept for kind in ("table", "points")}
    for folder in set(store.root.glob("space/*")) - folders:
        shutil.rmtree(folder)
    store.put("space", asdict(state))


def _folder(store: Store, kind: str, number: int) -> Path:
    return store.root / "space" / f"{kind}-{number}"


def _damaged(path: Path) -> DomclustError:
    return DomclustError(f"{path} is damaged or missing. Rebuild it with: domclust train")
