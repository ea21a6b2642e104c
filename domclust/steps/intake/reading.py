"""Reading what is new in one file, in chunks. Only the coordinator opens logs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from xxhash import xxh3_128

from domclust.bags.connections import to_connections
from domclust.logs.content import Piece, marks_of
from domclust.logs.layout import Layout, split
from domclust.logs.parse import parse
from domclust.logs.syntax.base import Chunk
from domclust.logs.syntax.parquet import Parquet
from domclust.logs.tally import Tally
from domclust.logs.text import BLOCK, UnreadableError, count_lines, open_text
from domclust.steps.finding import Input
from domclust.steps.intake.spilling import Spill
from domclust.store.flow_files import FlowFile
from domclust.store.inputs import Import


@dataclass
class Reading:
    """It starts after the `known` piece, or at that piece's last line if the line has been `amended` since."""

    input: Input
    log: Import
    layout: Layout
    head: bytes
    known: Piece | None = None
    amended: bool = False
    piece: Piece = field(init=False)  # how far it got
    waiting: bool = False  # a half-written last line was left
    requests: int = 0
    tally: Tally = field(default_factory=Tally)

    def chunks(self, advance: Callable[[int], None]) -> Iterator[Chunk]:
        """`advance` hears how many more of the file's bytes were read."""
        known, syntax = self.known or Piece(self.log.id, 0, b"", 0, "", b""), self.layout.syntax
        start = known.length - (known.tail if self.amended else 0)
        hasher, tail = xxh3_128(), b""
        last = Chunk(b"", known.header, known.lines + 1 - bool(known.tail))

        def whole_lines() -> Iterator[bytes]:
            nonlocal tail
            told = 0
            for block in text.blocks():
                advance(text.file.tell() - told)
                told = text.file.tell()
                if block.endswith(b"\n"):
                    hasher.update(block)
                    yield block
                else:
                    tail = block

        with open_text(self.input.path) as text:
            is_parquet = isinstance(syntax, Parquet)
            while data := text.read(BLOCK if is_parquet else min(BLOCK, start - text.position)):
                hasher.update(data)
            if start and start == known.length and hasher.digest() != known.digest:
                raise UnreadableError("was replaced while it was being read. Run this again.")
            if isinstance(syntax, Parquet):
                yield from syntax.chunks(self.input.path)
            for last in split(syntax, whole_lines(), last.header, last.first_line):  # noqa: B020
                yield last
            lines = last.first_line - 1 + count_lines(last.text)
            chunk = replace(last, text=tail, first_line=lines + 1)
            self.waiting = bool(tail.strip()) and not (text.compressed or self.input.piped or self._is_whole(chunk))
            taken = b"" if self.waiting else tail
            if taken:
                hasher.update(taken)
                yield chunk
            length = text.position - len(tail) + len(taken)
        marks = marks_of(self.head[:length])
        self.piece = Piece(self.log.id, length, hasher.digest(), lines + bool(taken), last.header, marks, len(taken))
        if length <= known.length:
            self.piece = known

    def count(self, spill: Spill | None, flows: FlowFile | None, tally: Tally) -> None:
        """Take in what a chunk gave."""
        self.tally.add(tally)
        self.requests += spill.connections if spill else 0
        ends = (self.log.newest, spill and spill.last, flows and flows.last)
        self.log.newest = max((end for end in ends if isinstance(end, int)), default=None)

    def _is_whole(self, tail: Chunk) -> bool:
        """Whether a last line without a newline looks finished. If it only looked so, it is amended later."""
        if not self.layout.syntax.is_whole(tail):
            return False
        requests, _, tally = parse(self.layout, tail)
        return bool(len(to_connections(requests, tally)) or tally.flows)
