"""The domains that a command is given: as hosts, URLs, defanged forms, or `-` for stdin."""

import sys
from collections.abc import Iterable

from domclust.bags.names import Name, parse_name
from domclust.errors import UsageError
from domclust.steps.observer import SILENT, Observer


def read_names(arguments: Iterable[str], stdin: Iterable[str] | None = None) -> list[str]:
    """The arguments, with each `-` replaced by the lines of stdin."""
    return [text for given in arguments for text in (listed(stdin or sys.stdin) if given == "-" else [given])]


def listed(lines: Iterable[str]) -> list[str]:
    """One name a line, without empty lines and comments."""
    return [text for line in lines if (text := line.lstrip("\ufeff").strip()) and not text.startswith("#")]


def to_name(text: str) -> Name:
    if name := parse_name(text):
        return name
    raise UsageError(f"{text[:100]!r} is not a domain, a host, an address or a URL.")


def to_domain(text: str, observer: Observer = SILENT) -> str:
    name = to_name(text)
    if name.name != name.domain:
        observer.note(f"{name.name} is taken as its domain, {name.domain}.")
    return name.domain


def few(names: Iterable[str], most: int = 5) -> str:
    """For a message: the first names, and how many more there are."""
    every = list(dict.fromkeys(names))
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if len(every) > most else "")
