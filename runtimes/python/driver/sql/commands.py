"""The shell's dot commands."""

import csv
import shlex
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from inspect import signature
from urllib.parse import quote

from . import dump
from .literals import quote_name
from .output import MODES
from .shell import Shell, ShellError

_SWITCH = {"on": True, "yes": True, "1": True, "off": False, "no": False, "0": False}
_SCREEN_WIDTH = 80


def run(shell: Shell, line: str) -> str | None:
    """Run a command. `.read` returns the script that it read, for the caller to run."""
    name, *arguments = shlex.split(line[1:].strip().removesuffix(";")) or [""]
    matches = [known for known in _COMMANDS if name and known.startswith(name)]
    if len(matches) != 1:
        raise ShellError(
            f"unknown command .{name}: this sandbox has .{', .'.join(sorted(_COMMANDS))}"
        )
    command, usage = _COMMANDS[matches[0]]
    try:
        signature(command).bind(shell, *arguments)
        return command(shell, *arguments)
    except (TypeError, KeyError, _UsageError):
        raise ShellError(f"usage: .{matches[0]} {usage}".strip()) from None


class _UsageError(Exception):
    pass


def open_database(shell: Shell, *arguments: str) -> None:
    """`.open`."""
    read_only = arguments[:1] in (("--readonly",), ("-readonly",))
    match arguments[read_only:]:
        case () | (":memory:",):
            shell.open(":memory:")
        case (path,) if not path.startswith("-"):
            uri = path if path.startswith("file:") else f"file:{quote(path)}"
            shell.open(uri + ("&mode=ro" if "?" in uri else "?mode=ro") * read_only)
        case _:
            raise _UsageError


def _read(_shell: Shell, path: str) -> str:
    with open(path, encoding="utf-8-sig") as file:
        return file.read()


def _headers(shell: Shell, switch: str) -> None:
    shell.style.headers = _SWITCH[switch.lower()]


def _mode(shell: Shell, mode: str, table: str | None = None) -> None:
    if table is not None and mode != "insert":
        raise _UsageError
    shell.style.set_mode({"tab": "tabs", "columns": "column", "lines": "line"}.get(mode, mode))
    shell.style.table = table or "table"


def _bail(shell: Shell, switch: str) -> None:
    shell.bails = _SWITCH[switch.lower()]


def _exit(shell: Shell, status: str = "0") -> None:
    raise SystemExit(int(status) or int(shell.has_failed))


def _output(shell: Shell, path: str = "stdout", *, once: bool = False) -> None:
    if path.startswith(("|", "-")):
        raise _UsageError
    if path == "stdout":
        shell.redirect(None)
    else:
        errors = shell.style.undecodable
        file = open(path, "w", encoding="utf-8", errors=errors, newline="")  # noqa: SIM115
        shell.redirect(file, once=once)


def _once(shell: Shell, path: str) -> None:
    _output(shell, path, once=True)


def _backup(shell: Shell, path: str) -> None:
    shell.check_unlocked()
    if shell.connection.in_transaction:
        raise ShellError("a transaction is open")
    with closing(sqlite3.connect(path)) as copy:
        shell.connection.backup(copy)


def _timeout(shell: Shell, milliseconds: str) -> None:
    shell.query(f"pragma busy_timeout = {int(milliseconds)}")


def _separator(shell: Shell, separator: str) -> None:
    shell.style.separator = separator.replace("\\t", "\t")


def _nullvalue(shell: Shell, text: str) -> None:
    shell.style.null = text


def _print(_shell: Shell, *words: str) -> None:
    print(*words)


def _databases(shell: Shell) -> None:
    for _, name, file in shell.query("pragma database_list"):
        print(f"{name}:", file or '""')


def _tables(shell: Shell, pattern: str = "%") -> None:
    shell.check_unlocked()
    _print_in_columns(
        name if schema == "main" else f"{schema}.{name}"
        for schema, name, _ in shell.tables()
        if shell.query("select ? like ?", name, pattern)[0][0]
    )


def _indexes(shell: Shell, pattern: str = "%") -> None:
    shell.check_unlocked()
    found = "select name from sqlite_schema where type = 'index' and tbl_name like ?"
    _print_in_columns(name for (name,) in shell.query(found, pattern))


def _print_in_columns(found: Iterator[str]) -> None:
    names = sorted(found)
    width = max(map(len, names), default=0)
    rows = -(-len(names) // max(1, _SCREEN_WIDTH // (width + 2)))
    for row in range(rows):
        print("  ".join(name.ljust(width) for name in names[row::rows]).rstrip())


def _schema(shell: Shell, pattern: str = "%") -> None:
    shell.check_unlocked()
    for _, schema, _ in shell.query("pragma database_list"):
        found = f"select sql from {quote_name(schema)}.sqlite_schema where tbl_name like ?"
        for (sql,) in shell.query(found + " and sql is not null order by rowid", pattern):
            print(f"{sql};")


def _dump(shell: Shell, pattern: str = "%") -> None:
    shell.check_unlocked()
    for statement in dump.statements(shell, pattern):
        print(statement)


def _import(shell: Shell, *arguments: str) -> None:
    separator, skip, names = shell.style.separator, 0, []
    words = iter(arguments)
    for word in words:
        if word in ("--csv", "-csv"):
            separator = ","
        elif word in ("--skip", "-skip"):
            skip = int(next(words, ""))
        else:
            names.append(word)
    if len(names) != 2 or len(separator) != 1:
        raise _UsageError
    shell.check_unlocked()
    # As in the shell of SQLite 3.40, which scripts that pipe their results are written for.
    shell.style.line_end = "\n"
    csv.field_size_limit(2**31 - 1)
    with open(names[0], encoding="utf-8-sig", newline="") as file:
        rows = filter(None, csv.reader(file, delimiter=separator))
        for _ in range(skip):
            next(rows, None)
        shell.query("savepoint dot_import")
        try:
            _insert(shell, names[1], rows)
        except BaseException:
            if shell.connection.in_transaction:
                shell.query("rollback to dot_import")
            raise
        finally:
            if shell.connection.in_transaction:
                shell.query("release dot_import")


def _insert(shell: Shell, table: str, rows: Iterator[list[str]]) -> None:
    width = len(shell.query("select name from pragma_table_info(?)", table))
    if not width:
        header = next(rows, None)
        if header is None:
            raise ShellError("the file is empty")
        columns = ", ".join(f"{quote_name(name)} TEXT" for name in header)
        shell.query(f"CREATE TABLE {quote_name(table)}({columns})")
        width = len(header)

    def checked(numbered: tuple[int, list[str]]) -> list[str]:
        number, row = numbered
        if len(row) != width:
            raise ShellError(f"record {number} has {len(row)} fields, and {table} {width} columns")
        return row

    insert = f"insert into {quote_name(table)} values ({', '.join('?' * width)})"
    shell.connection.executemany(insert, map(checked, enumerate(rows, 1)))


def _unlock(shell: Shell) -> None:
    """Reading rolls an abandoned journal back, and a write then removes it."""
    for schema in map(quote_name, shell.files()):
        ((version,),) = shell.query(f"pragma {schema}.user_version")
        shell.query(f"pragma {schema}.user_version = {int(version)}")


_COMMANDS: dict[str, tuple[Callable[..., str | None], str]] = {
    "backup": (_backup, "FILE"),
    "bail": (_bail, "on|off"),
    "databases": (_databases, ""),
    "dump": (_dump, "[PATTERN]"),
    "exit": (_exit, "[STATUS]"),
    "headers": (_headers, "on|off"),
    "import": (_import, "[--csv] [--skip N] FILE TABLE"),
    "indexes": (_indexes, "[PATTERN]"),
    "mode": (_mode, "|".join(MODES)),
    "nullvalue": (_nullvalue, "TEXT"),
    "once": (_once, "FILE"),
    "open": (open_database, "[--readonly] [FILE]"),
    "output": (_output, "[FILE]"),
    "print": (_print, "TEXT..."),
    "quit": (_exit, ""),
    "read": (_read, "FILE"),
    "save": (_backup, "FILE"),
    "schema": (_schema, "[PATTERN]"),
    "separator": (_separator, "TEXT"),
    "tables": (_tables, "[PATTERN]"),
    "timeout": (_timeout, "MILLISECONDS"),
    "unlock": (_unlock, ""),
}
