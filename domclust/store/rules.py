"""A store's own labelling functions."""

from pathlib import Path

from domclust.store.store import Store


def own_rules(store: Store) -> Path | None:
    path = store.root / "rules.toml"
    return path if path.exists() else None
