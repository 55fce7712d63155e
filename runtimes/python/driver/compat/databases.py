"""Opens SQLite files that were saved in WAL mode, which needs shared memory that WASI lacks.

Without it SQLite reads a write-ahead log only under an exclusive lock, which would shut out every
second connection. So the log is folded into the database, which then uses a rollback journal. A
file in a mount may be in use on the host, and is never changed: a private copy is read instead.
"""

import hashlib
import os
import shutil
import sqlite3
import sqlite3.dbapi2
from contextlib import closing
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit

from .. import current, layout
from ..patching import Function, wrap

_COPIES = layout.TEMPORARY + "/.sqlite-copies"
_COPY_ATTEMPTS = 5
_STEPS_BETWEEN_CHECKS = 100_000

_open = sqlite3.connect
_Version = tuple[tuple[int, int], ...]
_copied: dict[str, _Version] = {}


def install() -> None:
    """Check each file as it is opened."""
    wrap(sqlite3.dbapi2, "connect", _connect)
    vars(sqlite3)["connect"] = sqlite3.dbapi2.connect


def redirect(database: str, *, uri: bool) -> str | None:
    """Get a file in WAL mode ready to open, and return the URI to open instead, if there is one."""
    options: dict[str, list[str]] = {}
    if uri and database.startswith("file:"):
        parts = urlsplit(database)
        database, options = unquote(parts.path), parse_qs(parts.query)
    if database in ("", ":memory:") or options.get("mode") == ["memory"] or "immutable" in options:
        return None
    path, read_only = os.path.abspath(database), options.get("mode") == ["ro"]
    if not _is_in_wal_mode(path):
        return None
    if layout.is_in_session(path) and not read_only:
        _leave_wal_mode(path)
        current.notify(f"{path} was in WAL mode, and now uses a rollback journal.")
        return None
    if not read_only:
        current.notify(
            f"{path} is in WAL mode, so it was opened read-only, as it is now. "
            "To change it, copy it into the workspace with Connection.backup."
        )
    return f"file:{quote(_private_copy(path))}?mode=ro"


def _connect(original: Function, database: Any, *args: Any, **kwargs: Any) -> Any:
    if copy := redirect(os.fsdecode(database), uri=kwargs.get("uri", False)):
        database, kwargs["uri"] = copy, True
    connection = original(database, *args, **kwargs)
    # Python sees an interrupt only when it runs, so a long query has to let it run now and then.
    sqlite3.Connection.set_progress_handler(connection, lambda: None, _STEPS_BETWEEN_CHECKS)
    return connection


def _is_in_wal_mode(path: str) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            header = file.read(20)
    except OSError:
        return False
    return header.startswith(b"SQLite format 3\0") and header[18:] == b"\2\2"


def _leave_wal_mode(path: str) -> None:
    with closing(_open(path)) as connection:
        connection.executescript("pragma locking_mode = exclusive; pragma journal_mode = delete")


def _private_copy(path: str) -> str:
    os.makedirs(_COPIES, exist_ok=True)
    copy = f"{_COPIES}/{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}"
    for _ in range(_COPY_ATTEMPTS):
        version = _version(path)
        if _copied.get(path) == version and os.path.exists(copy):
            return copy
        # Built aside, since an earlier connection may still be reading the last copy.
        fresh = copy + "-new"
        shutil.copyfile(path, fresh)
        with open(fresh + "-wal", "wb") as log:
            if len(version) > 1:
                with open(path + "-wal", "rb") as source:
                    shutil.copyfileobj(source, log)
        # A log that grew meanwhile is whole up to its last commit. A checkpoint tears the copy.
        if _version(path)[0] == version[0]:
            _leave_wal_mode(fresh)
            os.replace(fresh, copy)
            _copied[path] = version
            return copy
    raise sqlite3.OperationalError(f"{path} kept changing while it was being copied")


def _version(path: str) -> _Version:
    files = [os.stat(name) for name in (path, path + "-wal") if os.path.exists(name)]
    return tuple((status.st_mtime_ns, status.st_size) for status in files)
