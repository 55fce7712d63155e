"""The connection, and the settings that dot commands change."""

import os
import re
import sqlite3
from functools import cached_property
from typing import Any, TextIO

from .. import current, reserve
from ..compat import databases
from ..variables import MOST_COLUMNS, listing
from .literals import quote_name
from .output import Style

_ATTACH = re.compile(r"attach\s+(?:database\s+)?('(?:[^']|'')*')", re.IGNORECASE)
_REMOVAL = re.compile(r"(?:delete|drop)\b", re.IGNORECASE)


class ShellError(Exception):
    """A mistake in a script that SQLite itself did not find."""


class Shell:
    """Starts on an empty database in memory."""

    def __init__(self, undecodable: str = "replace") -> None:
        self.style = Style(undecodable=undecodable)
        self.bails = True
        """Whether a script stops at its first error."""
        self.has_failed = False
        """Whether one has gone on after an error."""
        self.output: TextIO | None = None
        """Takes the place of standard output."""
        self.is_output_once = False

    def redirect(self, file: TextIO | None, *, once: bool = False) -> None:
        """Send what is printed to a file, or to standard output again."""
        previous, self.output, self.is_output_once = self.output, file, once
        if previous:
            previous.close()

    @cached_property
    def connection(self) -> sqlite3.Connection:
        """Opened on first use, so that the image holds none."""
        return _connect(":memory:", self.style.undecodable)

    def open(self, uri: str) -> None:
        """Change to another database. If it cannot be opened, the present one stays."""
        opened = _connect(uri, self.style.undecodable)
        self.connection.close()
        self.connection = opened

    def query(self, statement: str, *parameters: object) -> list[Any]:
        """The rows of a statement of the driver's own."""
        return self.connection.execute(statement, parameters).fetchall()

    def execute(self, statement: str) -> None:
        """Run one statement, and print its rows."""
        self.check_unlocked()
        if attach := _ATTACH.match(statement):
            statement = _attach_readably(statement, attach)
        cursor = self._start(statement)
        try:
            if cursor.description:
                self.style.print_rows([column[0] for column in cursor.description], cursor)
        finally:
            cursor.close()

    def _start(self, statement: str) -> sqlite3.Cursor:
        """Removing rows takes memory for a journal, which may come from the reserve."""
        # Running out of memory can undo a whole transaction, of which this would be only a part.
        stands_alone = not self.connection.in_transaction
        try:
            return self.connection.execute(statement)
        except MemoryError:
            if not (stands_alone and _REMOVAL.match(statement)):
                raise
        reserve.release()
        cursor = self.connection.execute(statement)
        reserve.hold()
        return cursor

    def files(self) -> dict[str, str]:
        """The file of each open database that has one, by schema name."""
        return {name: file for _, name, file in self.query("pragma database_list") if file}

    def check_unlocked(self) -> None:
        """Locks hold only within one interpreter. A journal is the sign of another's writing."""
        if self.connection.in_transaction:
            return
        for file in self.files().values():
            if os.path.exists(file + "-journal") and os.path.getsize(file + "-journal"):
                raise ShellError(
                    f"database is locked: {file} has an unfinished transaction. Commit it in "
                    "Python, or run .unlock if its cell was undone."
                )

    def report_open_transaction(self) -> None:
        """Warn of a write that Python's connections could not know of."""
        if self.connection.in_transaction and (files := self.files()):
            current.notify(
                f"A transaction is open on {', '.join(files.values())}. "
                "Commit it before another language uses the file."
            )

    def tables(self) -> list[tuple[str, str, str]]:
        """The schema, name and kind of each of the user's tables and views."""
        return self.query(
            "select schema, name, type from pragma_table_list "
            "where name not like 'sqlite\\_%' escape '\\' order by schema != 'main', schema, name"
        )

    def describe_tables(self) -> list[dict[str, str]]:
        """Tables and views, in the form of variables."""
        self.check_unlocked()
        return [
            {
                "name": name if schema == "main" else f"{schema}.{name}",
                "type": kind,
                "summary": self._summary(schema, name, kind),
            }
            for schema, name, kind in self.tables()
            if kind != "shadow"
        ]

    def _summary(self, schema: str, name: str, kind: str) -> str:
        try:
            columns = self.query("select name, type from pragma_table_info(?, ?)", name, schema)
        except sqlite3.Error as error:  # A view whose table is gone.
            return str(error)
        names = (f"{name} ({declared})" if declared else name for name, declared in columns)
        text = f"{len(columns)} columns: {listing(names, len(columns), MOST_COLUMNS)}"
        if kind != "table":
            return text
        ((rows,),) = self.query(f"select count(*) from {quote_name(schema)}.{quote_name(name)}")
        return f"{rows} rows x {text}"


def _connect(uri: str, undecodable: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, isolation_level=None, uri=True)
    connection.text_factory = lambda text: text.decode("utf-8", undecodable)
    return connection


def _attach_readably(statement: str, attach: re.Match[str]) -> str:
    uri = databases.redirect(attach[1][1:-1].replace("''", "'"), uri=True)
    if uri is None:
        return statement
    # The URI is percent-encoded, and so holds no quote.
    return f"{statement[: attach.start(1)]}'{uri}'{statement[attach.end(1) :]}"
