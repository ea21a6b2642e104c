"""A program in a pseudo-terminal, and the screen that a person would see."""

import os
import re
import time
from contextlib import suppress

import pexpect
import pyte


class Terminal:
    def __init__(self, command, columns=80, rows=24):
        self.screen = pyte.Screen(columns, rows)
        self.stream = pyte.ByteStream(self.screen)
        self.received = b""
        settings = os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"}
        self.child = pexpect.spawn(command[0], command[1:], dimensions=(rows, columns), env=settings)
        self.child.delaybeforesend = None

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def press(self, keys, until):
        self.child.send(keys)
        return self.wait(until)

    def wait(self, pattern, seconds=60):
        """The match, once the screen has it and has stopped changing."""
        deadline = time.monotonic() + seconds
        while self._read() or not (found := re.search(pattern, self.text)):
            if time.monotonic() > deadline or (self.child.eof() and not re.search(pattern, self.text)):
                raise AssertionError(f"{pattern!r} is not on the screen:\n{self.text}")
        return found

    def quit(self):
        self.press("q", "Next: ")
        return self.child.wait()

    def _read(self):
        with suppress(pexpect.TIMEOUT, pexpect.EOF):
            self.received += (chunk := self.child.read_nonblocking(65536, 0.02))
            self.stream.feed(chunk)
            return True
        return False
