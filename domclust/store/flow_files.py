"""The latest flow rows, which wait for requests that are ingested after them."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from domclust.store.store import Store

KEPT_ROWS = 2_000_000


@dataclass(frozen=True)
class FlowFile:
    """`first` and `last` span its flows from start to end, in microseconds."""

    name: str
    log: int
    rows: int
    first: int
    last: int

    @property
    def path(self) -> str:
        return f"flows/{self.name}.arrow"


def flow_files(store: Store) -> list[FlowFile]:
    return [FlowFile(*row) for row in store.catalog.execute("SELECT * FROM flow_files ORDER BY rowid")]


def worth_keeping(store: Store, new: list[FlowFile], all_new: bool) -> list[FlowFile]:
    """The newest files within the bound. With `all_new`, the new ones are kept beyond it."""
    kept, rows = [], 0
    for file in reversed([*flow_files(store), *sorted(new, key=lambda file: file.last)]):
        if rows < KEPT_ROWS or (all_new and file in new):
            kept.append(file)
        rows += file.rows
    return kept[::-1]


def set_flow_files(store: Store, files: Iterable[FlowFile]) -> None:
    store.catalog.execute("DELETE FROM flow_files")
    store.catalog.executemany("INSERT INTO flow_files VALUES (?, ?, ?, ?, ?)", map(astuple, files))
