"""Replacing a file that another program may be reading."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from domclust.errors import DomclustError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A reader sees the old file or all of the new one, which keeps the old one's permissions and links."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    if not target.parent.is_dir():
        raise DomclustError(f"There is no folder {path.parent}. Make it first.")
    draft = target.with_name(f".domclust-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                old = target.stat()
                draft.chmod(old.st_mode & 0o777)
                with suppress(PermissionError):
                    os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise DomclustError(f"{path} cannot be written, and is as it was: {error.strerror or error}.") from None
    finally:
        draft.unlink(missing_ok=True)
