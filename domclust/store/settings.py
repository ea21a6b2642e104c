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
    min_confidence: float = 0.9
    wait: float = 0.0
    local_networks: tuple[str, ...] = ()
    ignore_domains: tuple[str, ...] = ()
    ignore_clients: tuple[str, ...] = ()


def load_settings(path: Path) -> Settings:
    defaults = {field.name: field.default for field in fields(Settings)}
    try:
        given = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise DomclustError(f"{path} is not valid TOML: {error}") from None
    if unknown := given.keys() - defaults.keys():
        raise DomclustError(f"{path}: unknown key {min(unknown)!r}. The keys are: {', '.join(defaults)}.")
    values = {key: _convert(value, defaults[key], f"{path}: {key}") for key, value in given.items()}
    for key, default in defaults.items():
        if text := os.environ.get(variable := f"DOMCLUST_{key.upper()}"):
            values[key] = _convert(text, default, variable)
    return Settings(**values)


def _convert(value: Any, default: Any, origin: str) -> Any:
    if isinstance(default, tuple):
        return tuple(str(item).strip() for item in (value if isinstance(value, list) else str(value).split(",")))
    try:
        return type(default)(str(value))
    except ValueError:
        raise DomclustError(f"{origin} must be a number like {default}, not {value!r}.") from None
