"""Failures that a user can act on. Each message gives the cause and the remedy."""

from collections.abc import Collection


class DomclustError(Exception):
    exit_code = 1


class UsageError(DomclustError):
    exit_code = 2


class StoreBusyError(DomclustError):
    exit_code = 75  # EX_TEMPFAIL: cron wrappers try again


class DivergedError(DomclustError):
    """Training met a loss that is not a number."""


def require_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise UsageError(f"Unknown {kind} {name!r}. Choose from: {', '.join(known)}.")
