"""Models: immutable folders named by their content, with nothing pickled."""

import json
import shutil
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from domclust.errors import DomclustError
from domclust.store.store import Store

if TYPE_CHECKING:
    from numpy.typing import NDArray

KEPT = 5
WEIGHTS = "weights.safetensors"


def current_model(store: Store) -> str | None:
    model: str | None = store.get("space", {}).get("model")
    return model


def list_models(store: Store) -> list[dict[str, Any]]:
    """The newest first, each with the facts of its training."""
    current = current_model(store)
    rows = store.catalog.execute("SELECT id, trained_at, facts FROM models ORDER BY rowid DESC")
    return [
        {"model": name, "current": name == current, "trained_at": datetime.fromisoformat(time), **json.loads(facts)}
        for name, time, facts in rows
    ]


def model_facts(store: Store, model: str) -> dict[str, Any]:
    for facts in list_models(store):
        if facts["model"] == model:
            return facts
    raise DomclustError(f"There is no model {model}. To see those that are kept: domclust models list")


def write_model(store: Store, arrays: Mapping[str, "NDArray[Any]"], facts: Mapping[str, Any]) -> str:
    """Put the model's folder in place, and return its id. It counts once `register_model` is committed."""
    from safetensors.numpy import save

    content = save(dict(arrays))
    with store.staging() as folder:
        (staged := folder / "model").mkdir()
        (staged / WEIGHTS).write_bytes(content)
        (staged / "model.json").write_text(json.dumps(facts, indent=2))
        for file in staged.iterdir():  # one by one, since the same model may be here already, and in use
            store.publish(file, f"models/{_name(content)}/{file.name}")
    return _name(content)


def register_model(store: Store, model: str, facts: Mapping[str, Any]) -> None:
    row = model, datetime.now(UTC).isoformat(timespec="seconds"), json.dumps(facts)
    store.catalog.execute("INSERT OR REPLACE INTO models VALUES (?, ?, ?)", row)
    store.catalog.execute(
        "DELETE FROM models WHERE rowid NOT IN (SELECT rowid FROM models ORDER BY rowid DESC LIMIT ?)", (KEPT,)
    )


def read_model(store: Store, model: str) -> dict[str, "NDArray[Any]"]:
    from safetensors.numpy import load

    path = store.root / "models" / model / WEIGHTS
    if not path.is_file() or _name(content := path.read_bytes()) != model:
        raise DomclustError(f"Model {model} is damaged: {path}. Replace it with: domclust train")
    return load(content)


def remove_unlisted(store: Store) -> None:
    listed = {facts["model"] for facts in list_models(store)}
    for folder in store.root.glob("models/*"):
        if folder.name not in listed:
            shutil.rmtree(folder)


def _name(content: bytes) -> str:
    from xxhash import xxh3_64_hexdigest

    return xxh3_64_hexdigest(content)[:10]
