"""A study's SQLite file: transactions from any thread or process, and failures as sentences."""

import sqlite3
import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from painscope.errors import PainscopeError

BUSY_TIMEOUT_S = 30

_READ_ONLY = "is read-only; allow writing to it, or work in a copy and merge that back"
_DAMAGED = "has a damaged database; replace it with the newest copy in its backups folder"
_FAULTS = {
    sqlite3.SQLITE_FULL: "is on a full disk; free some space and try again",
    sqlite3.SQLITE_IOERR: "is on a disk that is full or out of reach; check it and try again",
    sqlite3.SQLITE_BUSY: "is busy with someone else's change; try again in a moment",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_PERM: _READ_ONLY,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


class Database:
    """Each transaction has a connection of its own, so nothing stays open or needs closing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._thread = threading.local()

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return Database, (self.path,)

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN", "")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """All or nothing, and on disk when the block ends. Inner blocks join the outermost."""
        # IMMEDIATE queues for the lock at once; upgrading from a read could fail without waiting.
        return self._transaction("BEGIN IMMEDIATE", "Nothing was saved. ")

    @contextmanager
    def _transaction(self, begin: str, outcome: str) -> Iterator[sqlite3.Connection]:
        if joined := getattr(self._thread, "db", None):
            yield joined
            return
        with self.connection(outcome) as db:
            db.execute(begin)
            self._thread.db = db
            try:
                yield db
                db.execute("COMMIT")
            finally:
                self._thread.db = None  # Closing rolls back what was not committed.

    @contextmanager
    def connection(self, outcome: str = "") -> Iterator[sqlite3.Connection]:
        """A connection outside any transaction. `outcome` opens the message of a failure."""
        study = f"{outcome}The study {self.path.parent.name}"
        if not self.path.is_file():
            raise PainscopeError(f"{study} is out of reach; reconnect its drive and try again.")
        try:
            connection = sqlite3.connect(self.path, timeout=BUSY_TIMEOUT_S, isolation_level=None)
            with closing(connection) as db:
                db.row_factory = sqlite3.Row
                # The default rollback journal stays, since WAL breaks on network shares. With it,
                # only EXTRA makes a commit outlast a power cut. No temporary file may hold names.
                db.executescript(
                    "PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON;"
                    "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
                )
                yield db
        except sqlite3.Error as error:
            fault = _FAULTS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if fault is None:
                raise
            raise PainscopeError(f"{study} {fault}.") from error


def insert(db: sqlite3.Connection, table: str, row: Mapping[str, object]) -> int:
    """Add a row and return its id. Names come from our own code, never from a user or a file."""
    slots = ", ".join(f":{column}" for column in row)
    return (
        db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({slots})", row).lastrowid or 0
    )


def new_uid() -> str:
    return uuid.uuid4().hex


def timestamp(moment: datetime | None = None) -> str:
    """ISO 8601 in UTC at a fixed width, so that the order of the text is the order in time."""
    return (moment or datetime.now(UTC)).isoformat(timespec="microseconds")
