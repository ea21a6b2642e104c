"""Deciding for each file whether it is new, grown, known or no log at all."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

from domclust.logs.content import Ledger, Match, Piece
from domclust.logs.layout import HEAD, Layout, NoLogError, recognise
from domclust.logs.options import ReadOptions
from domclust.logs.parse import OTHER_EVENT, parse, with_date_order
from domclust.logs.syntax.base import Chunk, decode
from domclust.logs.text import UnreadableError, open_text
from domclust.steps.finding import Input
from domclust.steps.intake.reading import Reading
from domclust.steps.observer import Observer
from domclust.store import inputs
from domclust.store.inputs import Import
from domclust.store.store import Store

KNOWN, EMPTY, OTHER = "read before", "empty", "not a web log"
NO_LOG = 0  # in place of an import


class NothingToReadError(Exception):
    def __init__(self, why: str, problem: str | None = None) -> None:
        """`problem` is what would have been said, had the file been named."""
        self.why, self.problem = why, problem


def inspect(input: Input, head: bytes, options: ReadOptions) -> tuple[Layout, Chunk]:
    """The file's layout and first chunk."""
    if len(head) < HEAD and not decode(head).strip():
        raise NothingToReadError(EMPTY)
    try:
        layout, first = recognise(input.path, head, options)
    except NoLogError as error:
        if input.named:
            raise
        raise NothingToReadError(OTHER, f"{input.name} {error}") from None
    layout = with_date_order(layout, first)
    # Zeek writes dozens of other logs, each to a file of its own.
    if layout.name == "zeek" and not (input.piped or re.match(r"#path\W(http|ssl|conn)\b", first.header)):
        requests, _, tally = parse(layout, first)
        if tally.skipped[OTHER_EVENT] and not (len(requests) or tally.flows or b'"_path"' in head):
            raise NothingToReadError(OTHER)
    return layout, first


def read_head(input: Input) -> bytes:
    with open_text(input.path) as text:
        return text.read(HEAD)


@dataclass
class Planner:
    store: Store
    options: ReadOptions
    source: str | None
    replacing: bool
    observer: Observer
    passed: Counter[str] = field(default_factory=Counter)
    known: dict[Input, int] = field(default_factory=dict)  # files that hold nothing new, and their imports
    replaced: dict[int, int] = field(default_factory=dict)  # the old import of each new one
    strangers: list[str] = field(default_factory=list)  # why files in folders were not taken for logs
    _logs: dict[int, Import] = field(default_factory=dict)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(Piece(*row) for row in inputs.pieces(self.store))

    def plan(self, input: Input) -> Reading | None:
        try:
            if not input.named and inputs.unchanged_file(self.store, input.path, self._with_options(input)) == NO_LOG:
                self.passed[OTHER] += 1
                return None
            if (log := inputs.unchanged_file(self.store, input.path, input.stamp)) and not self._replaces(log):
                self._compare_options(input, log)
                raise NothingToReadError(KNOWN)
            head = read_head(input)
            return self._plan(input, head, self.ledger.match(input.path, head) if head else None)
        except NothingToReadError as reason:
            self.passed[reason.why] += 1
            if reason.why == OTHER:
                self.known[replace(input, stamp=self._with_options(input))] = NO_LOG
            self.strangers += filter(None, [reason.problem])
            return None

    def _plan(self, input: Input, head: bytes, match: Match | None) -> Reading:
        id = max([inputs.last_import(self.store), *self._logs]) + 1
        options, source = self.options, self.source
        if match and self._replaces(match.log):
            old, match = self._log(match.log), None
            self.replaced[id] = old.id
            self.ledger.forget(old.id)
            options, source = options if self.replacing else ReadOptions(**old.options), source or old.source
        if match:
            self._check(input, match)
            options = ReadOptions(**self._log(match.log).options)
        layout, _ = inspect(input, head, options)
        if match and match.piece and self.ledger.is_latest(match.piece):
            self._log(match.log).path = input.name
            return Reading(input, self._log(match.log), layout, head, match.piece, match.amended)
        self._logs[id] = Import(id, input.name, source or layout.name, layout.name, options.given())
        return Reading(input, self._logs[id], layout, head, match.piece if match and not match.amended else None)

    def _check(self, input: Input, match: Match) -> None:
        """Let only a file through that goes on where a known log stopped."""
        if match.piece is None and not match.shorter:
            raise UnreadableError(
                f"starts like import {match.log} ({self._log(match.log).path}) and then differs, so reading it would "
                "count lines twice. If it is a corrected copy, ingest it with --replace."
            )
        self._compare_options(input, match.log)
        if match.shorter:
            self.observer.warn(f"{input.name} is a shorter copy of import {match.log}. If not, use --replace.")
        if match.whole or match.shorter:
            self.known[input] = match.log
            raise NothingToReadError(KNOWN)

    def _with_options(self, input: Input) -> str:
        """What is no log may be one under other options."""
        return f"{input.stamp} {self.options.given()}"

    def _replaces(self, id: int) -> bool:
        return id <= inputs.last_import(self.store) and (self.replacing or id in self._stale)

    @cached_property
    def _stale(self) -> set[int]:
        return inputs.stale_imports(self.store)

    def _log(self, id: int) -> Import:
        if id not in self._logs and (log := inputs.get_import(self.store, id)):
            self._logs[id] = log
        return self._logs[id]

    def _compare_options(self, input: Input, id: int) -> None:
        given = self.options.given() | ({"source": self.source} if self.source else {})
        if not given:
            return
        log = self._log(id)
        before = {"format": log.format, "source": log.source, "swap_bytes": False} | log.options
        if changed := [name for name in given if given[name] != before.get(name)]:
            names = ", ".join("--" + name.replace("_", "-").removesuffix("ping") for name in changed)
            self.observer.warn(
                f"{input.name} is known as import {id}, which was read with another {names} and stays so. "
                "To read it anew, add --replace."
            )
