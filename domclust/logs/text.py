"""A file or stdin as blocks of whole lines, decompressed, within the limits."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import zstandard

from domclust.errors import DomclustError

BLOCK = 24 << 20
MAX_LINE = 1 << 20
MAX_LINES = 1_000_000  # in a block
MAX_RATIO = 250  # logs shrink about tenfold
RATIO_FROM = 64 << 20


class UnreadableError(DomclustError):
    """One input cannot be used. The message follows its name."""


class _Zstandard:
    """zstandard's own readers take a cut-off frame for a whole one, and a bomb must be fed to it in sips."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.frame = zstandard.ZstdDecompressor().decompressobj()
        self.ready = bytearray()

    def read(self, size: int) -> bytes:
        while len(self.ready) < size:
            packed = (self.frame.eof and self.frame.unused_data) or self.file.read(4096)
            if not packed:
                if not self.frame.eof:
                    raise EOFError("it ends inside a frame")
                break
            if self.frame.eof:
                self.frame = zstandard.ZstdDecompressor().decompressobj()
            self.ready += self.frame.decompress(packed)
        taken = bytes(self.ready[:size])
        del self.ready[:size]
        return taken


ARCHIVES: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\x28\xb5\x2f\xfd": _Zstandard,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}


class Text:
    def __init__(self, file: BinaryIO) -> None:
        start = file.read(6)
        file.seek(0)
        unpack = next((unpack for magic, unpack in ARCHIVES.items() if start.startswith(magic)), None)
        self.file = file
        self.compressed = unpack is not None
        self.position = 0
        self._stream = unpack(file) if unpack else file

    def read(self, size: int) -> bytes:
        try:
            data = bytes(self._stream.read(size))
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zstandard.ZstdError) as error:
            raise UnreadableError(f"is cut off or damaged ({error}). Copy it again once it is whole.") from None
        self.position += len(data)
        if self.position > max(RATIO_FROM, MAX_RATIO * self.file.tell()):
            raise UnreadableError(f"unpacks to over {MAX_RATIO} times its size. If it is a real log, unpack it first.")
        return data

    def blocks(self) -> Iterator[bytes]:
        """Whole lines. What follows the last newline comes last, as a block of its own."""
        rest = b""
        while data := self.read(BLOCK):
            end = data.rfind(b"\n") + 1
            if end:
                block, rest = b"".join((rest, memoryview(data)[:end])), data[end:]
                _refuse_long_lines(block)
                if count_lines(block) > MAX_LINES:
                    raise UnreadableError("has over a million lines too short to be requests. Remove them.")
                yield block
            else:
                rest += data
            _refuse_long_lines(rest)
        if rest:
            yield rest


@contextmanager
def open_text(path: Path) -> Iterator[Text]:
    with path.open("rb") as file:
        yield Text(file)


def count_lines(text: bytes) -> int:
    """Several times as fast as `bytes.count`, and other threads run meanwhile."""
    codes, step = np.frombuffer(text, np.uint8), 1 << 19
    breaks = sum(int(np.count_nonzero(codes[at : at + step] == ord("\n"))) for at in range(0, len(codes), step))
    return breaks + (text[-1:] not in (b"\n", b""))


def _refuse_long_lines(text: bytes) -> None:
    start = 0
    while len(text) - start > MAX_LINE:
        start = text.rfind(b"\n", start, start + MAX_LINE + 1) + 1
        if not start:
            raise UnreadableError(f"has a line of over {MAX_LINE >> 20} MiB, the limit. Remove that line.")
