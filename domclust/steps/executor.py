"""Where units of work run: in this process, or on a Dask cluster that shares the store's file system."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from domclust.errors import DomclustError

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS = 2  # each unit also uses polars' or torch's own threads; more units at once would only take more memory
CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Executor:
    """A unit is a picklable function and item. It may run twice, and writes only staged files: its caller commits."""

    submit: Callable[..., Any]
    width: int

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order. Items are drawn only a little ahead, so that memory stays bounded."""
        running: deque[Any] = deque()
        try:
            for item in items:
                running.append(self.submit(function, item))
                if len(running) > self.width:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()


@contextmanager
def open_executor(scheduler: str | None = None) -> Iterator[Executor]:
    if scheduler is None:
        with ThreadPoolExecutor(THREADS) as pool:
            yield Executor(pool.submit, THREADS)
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise DomclustError("--scheduler needs Dask. Install it with: pip install 'domclust[dask]'") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise DomclustError(f"No Dask scheduler answers at {scheduler}. Check the address, and that it runs.") from None

    def submit(function: Callable[[Item], Result], item: Item) -> Any:
        return client.submit(_call, _Unit(function, item), pure=False)

    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise DomclustError(
                f"The Dask scheduler at {scheduler} has no workers. Start one with: dask worker"
            ) from None
        try:
            yield Executor(submit, 2 * sum(client.nthreads().values()))  # type: ignore[no-untyped-call]
        except KilledWorker as error:
            raise DomclustError(f"Dask's workers kept dying, and nothing was stored: {error}") from None


class _Unit:
    """Opaque to Dask, which would search a tuple or dataclass for tasks."""

    def __init__(self, function: Callable[[Any], Any], item: Any) -> None:
        self.function, self.item = function, item


def _call(unit: _Unit) -> Any:
    return unit.function(unit.item)
