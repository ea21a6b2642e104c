"""Knowing a log by its content: which of its bytes were read before, whatever it is called or packed with now."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from xxhash import xxh3_64_digest, xxh3_128

from domclust.logs.text import BLOCK, open_text

OPENING = 32  # lines; two logs that share so many are one log
MARK = 8
UNMARKED = b""  # a log that was one unfinished line


@dataclass(frozen=True)
class Piece:
    """The first `length` bytes of a log, which were read by import `log`."""

    log: int
    length: int
    digest: bytes
    lines: int
    header: str
    marks: bytes
    tail: int = 0  # the length of a last line that was taken without its newline


@dataclass(frozen=True)
class Match:
    """How a file relates to a known log. Without a piece, it starts like that log and then differs or ends."""

    log: int
    piece: Piece | None = None
    whole: bool = False  # the file holds nothing else
    amended: bool = False  # the piece's last line has since been written further
    shorter: bool = False


def marks_of(head: bytes) -> bytes:
    """Digests of a log's opening, up to the end of each of its lines. They find candidates without reading on."""
    first, *others = head.split(b"\n", OPENING)
    return b"".join(
        xxh3_64_digest(head[: end - 1]) for end in accumulate(len(line) + 1 for line in [first, *others[:-1]])
    )


class Ledger:
    def __init__(self, pieces: Iterable[Piece]) -> None:
        self._by_last_mark: dict[bytes, list[Piece]] = defaultdict(list)
        self._latest: dict[int, Piece] = {}
        for piece in pieces:
            self.add(piece)

    def add(self, piece: Piece) -> None:
        self._by_last_mark[piece.marks[-MARK:] if piece.tail < piece.length else UNMARKED].append(piece)
        self._latest[piece.log] = piece

    def forget(self, log: int) -> None:
        del self._latest[log]

    def is_latest(self, piece: Piece) -> bool:
        return self._latest[piece.log] == piece

    def match(self, path: Path, head: bytes) -> Match | None:
        marks = marks_of(head)
        own = [UNMARKED, *(marks[start : start + MARK] for start in range(0, len(marks), MARK))]
        marked = (piece for mark in own for piece in self._by_last_mark.get(mark, ()))
        candidates = sorted((piece for piece in marked if piece.log in self._latest), key=lambda piece: piece.length)
        match, length = _longest(path, candidates)
        if match and match.piece and (match.whole or self.is_latest(match.piece)):
            return match
        if len(marks) < OPENING * MARK:
            whole = xxh3_64_digest(head.removesuffix(b"\n"))
            longer = (piece for piece in self._latest.values() if whole in piece.marks)
            return next((Match(piece.log, shorter=True) for piece in longer), match)
        alike = [piece for piece in candidates if piece.marks == marks]
        return Match(alike[-1].log, shorter=length < alike[-1].length) if alike else match


def _longest(path: Path, candidates: list[Piece]) -> tuple[Match | None, int]:
    """The longest piece that the file starts with, and how far the file was read."""
    match, hasher, hashed, ahead = None, xxh3_128(), 0, b""
    with open_text(path) as text:
        for piece in candidates:
            while hashed < piece.length and (data := ahead or text.read(min(piece.length - hashed, BLOCK))):
                hasher.update(data)
                hashed, ahead = hashed + len(data), b""
            if hasher.digest() == piece.digest:
                ahead = ahead or text.read(1)
                match = Match(piece.log, piece, whole=not ahead, amended=bool(piece.tail) and ahead not in b"\r\n")
    return match, hashed
