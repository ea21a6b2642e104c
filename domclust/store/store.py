"""A store's folder: its format version, permissions, catalog and writer's lock."""

import json
import os
import shutil
import sqlite3
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from domclust.errors import DomclustError, StoreBusyError
from domclust.store.settings import Settings, load_settings

if TYPE_CHECKING:
    from filelock import BaseFileLock

FORMAT = 1
CATALOG = "catalog.sqlite"
SETTINGS = "settings.toml"


class Store:
    """Everything inside takes its permissions from the root folder, so sharing a store is a matter of that folder."""

    def __init__(self, root: Path | str, create: bool = False) -> None:
        self.root = Path(root)
        if not (self.root / CATALOG).exists():
            if not create:
                raise DomclustError(f"There is no store at {self.root}. Start one with: domclust ingest LOGS")
            self._make_root()
        schema = "".join(path.read_text() for path in sorted(Path(__file__).with_name("schema").glob("*.sql")))
        self.catalog = self.database(CATALOG, schema)

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.root / SETTINGS)

    def database(self, name: str, schema: str) -> sqlite3.Connection:
        """Open a SQLite file of the store in autocommit mode, creating its tables on first use."""
        path = self.root / name
        if not path.exists():
            path.touch(0o600)
            self.permit(path)
        connection = sqlite3.connect(path, timeout=30, isolation_level=None)
        connection.row_factory = sqlite3.Row
        try:
            if _version(connection) == 0:
                _create_tables(connection, schema)
            version = _version(connection)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError as error:
            raise DomclustError(f"{path} is damaged ({error}). Restore it from a backup.") from None
        if version > FORMAT:
            raise DomclustError(
                f"{self.root} has store format {version}, and this domclust reads up to {FORMAT}. Upgrade domclust."
            )
        return connection

    def get(self, key: str, default: Any = None) -> Any:
        row = self.catalog.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else default

    def put(self, key: str, value: Any) -> None:
        self.catalog.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    @contextmanager
    def writing(self, wait: float | None = None) -> Iterator[None]:
        """Hold the one writer's lock, which the kernel frees if the process dies. It may be taken again inside."""
        from filelock import Timeout

        try:
            held = self._lock.acquire(timeout=self.settings.wait if wait is None else wait)
        except Timeout:
            raise StoreBusyError(
                f"Another domclust is writing to {self.root}. Try later, or set DOMCLUST_WAIT=SECONDS to wait."
            ) from None
        with held:
            if self._lock.lock_counter == 1:  # whatever is staged belongs to a writer that died
                shutil.rmtree(self.root / "staging", ignore_errors=True)
            yield

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A scratch folder on the store's file system, for a writer's files until `publish` moves them."""
        with tempfile.TemporaryDirectory(dir=self.folder("staging")) as folder:
            self.permit(Path(folder))
            try:
                yield Path(folder)
            except DomclustError:
                raise
            except Exception:
                self._require_room(Path(folder))
                raise

    def publish(self, staged: Path, relative: str) -> None:
        """Move a staged file or folder into place durably. It is live only once the catalog names it."""
        for path in (*staged.rglob("*"), staged):
            self.permit(path)
            _sync(path)
        target = self.folder(str(Path(relative).parent)) / Path(relative).name
        if target.is_dir():  # left by a writer that died before its commit
            shutil.rmtree(target)
        staged.replace(target)
        _sync(target.parent)

    def folder(self, relative: str) -> Path:
        path = self.root
        for name in Path(relative).parts:
            path /= name
            if not path.is_dir():
                path.mkdir(exist_ok=True)
                self.permit(path)
        return path

    def permit(self, path: Path) -> None:
        path.chmod(self.root.stat().st_mode & (0o2777 if path.is_dir() else 0o666))

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self.root / "writer.lock", mode=self.root.stat().st_mode & 0o666)

    def _require_room(self, folder: Path) -> None:
        """Each library reports a full disk in a way of its own, so after any failure we look for ourselves."""
        try:
            (folder / "room").write_bytes(bytes(1 << 20))
        except OSError as error:
            raise DomclustError(
                f"{self.root} cannot be written: {error.strerror}. Nothing is lost. Make room, and run this again."
            ) from None

    def _make_root(self) -> None:
        self.root.mkdir(0o700, parents=True, exist_ok=True)
        names = {path.name for path in self.root.iterdir()}
        if CATALOG not in names and names - {SETTINGS, "lost+found"}:  # another process may have just made the store
            raise DomclustError(f"{self.root} holds other files and is not a store. Name a new or empty folder.")
        mode = stat.S_IMODE(self.root.stat().st_mode)
        private = mode & (0o2770 if mode & stat.S_ISGID else 0o700)  # a set-group-id folder was prepared for a team
        if private != mode and self.root.stat().st_uid == os.geteuid():
            self.root.chmod(private)


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """All of the block's changes, or none. Inside another transaction, it is part of that one."""
    if connection.in_transaction:
        yield
        return
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _create_tables(connection: sqlite3.Connection, schema: str) -> None:
    try:
        connection.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {FORMAT}; COMMIT")
    except sqlite3.OperationalError:
        connection.rollback()
        if _version(connection) == 0:  # otherwise another process has just created them
            raise


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
