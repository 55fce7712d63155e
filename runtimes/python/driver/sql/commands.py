"""The shell's dot commands."""

import csv
import shlex
from collections.abc import Callable, Iterator
from inspect import signature
from urllib.parse import quote

from .output import MODES
from .shell import Shell, ShellError, quote_name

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


def _open(shell: Shell, *arguments: str) -> None:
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


def _mode(shell: Shell, mode: str) -> None:
    shell.style.set_mode(mode)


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


def _dump(shell: Shell, pattern: str | None = None) -> None:
    shell.check_unlocked()
    for statement in shell.connection.iterdump(**{"filter": pattern} if pattern else {}):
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
    "databases": (_databases, ""),
    "dump": (_dump, "[PATTERN]"),
    "headers": (_headers, "on|off"),
    "import": (_import, "[--csv] [--skip N] FILE TABLE"),
    "indexes": (_indexes, "[PATTERN]"),
    "mode": (_mode, "|".join(MODES)),
    "nullvalue": (_nullvalue, "TEXT"),
    "open": (_open, "[--readonly] [FILE]"),
    "print": (_print, "TEXT..."),
    "read": (_read, "FILE"),
    "schema": (_schema, "[PATTERN]"),
    "separator": (_separator, "TEXT"),
    "tables": (_tables, "[PATTERN]"),
    "unlock": (_unlock, ""),
}
