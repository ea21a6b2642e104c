"""How a step tells its caller what is going on, without knowing the terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Observer:
    """Hears nothing. The command line passes one that writes to stderr."""

    def note(self, message: str) -> None:
        """Something worth knowing, such as an assumption that was made."""

    def warn(self, message: str) -> None:
        """Something went wrong, but the step goes on."""

    @contextmanager
    def progress(self, title: str, total: int) -> Iterator[Callable[[int], None]]:
        """Yields a function to call with each amount of work done."""
        yield lambda amount: None


SILENT = Observer()
