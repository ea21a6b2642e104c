"""The two verdicts, and who may give one."""

from collections.abc import Iterable

VERDICTS = ("legitimate", "malicious")
SOURCES = ("analyst", "feed", "cluster")  # highest rank first; a propagated verdict is never recorded


class Spellings:
    """Gives each category its first spelling, so that Cerber and cerber teach as one."""

    def __init__(self, known: Iterable[str]) -> None:
        self._first = {category.casefold(): category for category in known}

    def __call__(self, category: str | None) -> str | None:
        text = " ".join((category or "").split())
        return self._first.setdefault(text.casefold(), text) or None
