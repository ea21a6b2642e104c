"""The optional settings.toml in a store. Options override environment variables, which override the file."""

import os
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from domclust.errors import DomclustError


@dataclass(frozen=True)
class Settings:
    days: int = 30
    loss: str = "contrastive"
    architecture: str = "default"
    seed: int = 0
    device: str = "auto"
    min_confidence: float = 0.8
    wait: float = 0.0
    stale_hours: float = 26.0
    local_networks: tuple[str, ...] = ()
    ignore_domains: tuple[str, ...] = ()
    ignore_clients: tuple[str, ...] = ()


LIMITS = {
    "days": (1, 36_500),
    "seed": (0, 2**32 - 1),
    "min_confidence": (0, 1),
    "wait": (0, 10**7),
    "stale_hours": (0, 10**6),
}


def load_settings(path: Path) -> Settings:
    keys = [field.name for field in fields(Settings)]
    try:
        given = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise DomclustError(f"{path} is not valid TOML: {error}. Text goes in quotes, and a list in [ ].") from None
    if unknown := given.keys() - keys:
        raise DomclustError(f"{path}: unknown key {min(unknown)!r}. The keys are: {', '.join(keys)}.")
    values = {key: _convert(key, value, f"{path}: {key}") for key, value in given.items()}
    for key in keys:
        if text := os.environ.get(variable := f"DOMCLUST_{key.upper()}"):
            values[key] = _convert(key, text, variable)
    return Settings(**values)


def _convert(key: str, value: Any, origin: str) -> Any:
    default = getattr(Settings, key)
    if isinstance(default, tuple):
        items = value if isinstance(value, list) else str(value).split(",")
        return tuple(filter(None, (str(item).strip() for item in items)))
    try:
        converted = type(default)(str(value).strip())
    except ValueError:
        raise DomclustError(f"{origin} must be a number like {default}, not {value!r}.") from None
    if key in LIMITS and not LIMITS[key][0] <= converted <= LIMITS[key][1]:
        raise DomclustError(f"{origin} must be from {LIMITS[key][0]} to {LIMITS[key][1]:,}, not {value}.")
    return converted
