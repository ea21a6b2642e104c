"""Removing files that the catalog no longer names, once no reader can still want them."""

import fcntl
import json
import shutil
from pathlib import Path
from typing import BinaryIO
from weakref import WeakKeyDictionary, finalize

from domclust.store.flow_files import flow_files
from domclust.store.parts import generation, live_parts
from domclust.store.store import Store

READERS = "readers.lock"
RETIRED = "retired"
MANIFEST = "manifest.json"

_reading: WeakKeyDictionary[Store, BinaryIO] = WeakKeyDictionary()


def start_reading(store: Store) -> None:
    """Until this `Store` is gone or sweeps, no other process deletes a part that is live now."""
    if store not in _reading and (store.root / READERS).exists():
        _reading[store] = lock = (store.root / READERS).open("rb")
        finalize(store, lock.close)
        fcntl.flock(lock, fcntl.LOCK_SH)


def retired_path(root: Path, relative: str) -> Path:
    return root / RETIRED / relative.replace("/", "_")


def sweep(store: Store) -> None:
    """For the writer, after a commit. It also finishes what a writer that died left undone."""
    parts = live_parts(store)
    _write_manifest(store, [part.path for part in parts])
    live = {part.path for part in parts} | {file.path for file in flow_files(store)}
    # Superseded parts leave bags/ at once, so that a tool that reads the whole folder counts nothing twice.
    for path in [*store.root.glob("bags/*/*.parquet"), *store.root.glob("flows/*")]:
        if (relative := path.relative_to(store.root).as_posix()) not in live:
            store.folder(RETIRED)
            path.replace(retired_path(store.root, relative))
    days = {f"day={part.day}" for part in parts}
    for folder in store.root.glob("bags/day=*"):
        if folder.name not in days:
            shutil.rmtree(folder)

    if own := _reading.pop(store, None):
        own.close()
    if not (path := store.root / READERS).exists():
        path.touch()
        store.permit(path)
    with path.open("r+b") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        shutil.rmtree(store.root / RETIRED, ignore_errors=True)
        batches = {part.batch for part in parts} | {store.get("kept_samples")}
        for path in store.root.glob("summaries/*"):
            if path.name.partition(".")[0] not in batches:
                path.unlink()


def _write_manifest(store: Store, paths: list[str]) -> None:
    text = json.dumps({"generation": generation(store), "versions": store.get("versions"), "parts": paths}, indent=1)
    if not (store.root / MANIFEST).exists() or (store.root / MANIFEST).read_text() != text:
        with store.staging() as folder:
            (folder / MANIFEST).write_text(text)
            store.publish(folder / MANIFEST, MANIFEST)
