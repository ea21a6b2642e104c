"""What the change detectors remember between runs: a folder of frames, which the catalog names."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from domclust.changes.memory import Memory, blank
from domclust.errors import DomclustError
from domclust.store.store import Store, transaction

FOLDER = "seen"


def recall(store: Store) -> tuple[Memory, int]:
    """The memory, and the generation of traffic that it covers."""
    if not (saved := store.get("memory")):
        return blank(), 0
    folder = store.root / FOLDER / saved["name"]
    try:
        return {name: pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in blank()}, saved["generation"]
    except (FileNotFoundError, pl.exceptions.PolarsError) as error:
        raise DomclustError(f"{folder} is damaged ({error}).") from None


@contextmanager
def remembering(store: Store, memory: Memory, generation: int) -> Iterator[None]:
    """Replace the memory in one transaction with the block, so that an alert is neither lost nor raised twice."""
    name = uuid.uuid4().hex
    with store.staging() as staging:
        (staged := staging / name).mkdir()
        for key, frame in memory.items():
            frame.write_parquet(staged / f"{key}.parquet")
        store.publish(staged, f"{FOLDER}/{name}")
    with transaction(store.catalog):
        store.put("memory", {"name": name, "generation": generation})
        yield
    for old in (store.root / FOLDER).iterdir():
        if old.name != name:
            shutil.rmtree(old)
