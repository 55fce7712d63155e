"""Values and names, written as the shell writes them in SQL."""

import re
import sqlite3
from functools import cache

Value = int | float | str | bytes | None

_PLAIN_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_CONTROL = re.compile(r"[\0-\x1f]")
_KEYWORD_LIST = """
    abort action add after all alter always analyze and as asc attach autoincrement before begin
    between by cascade case cast check collate column commit conflict constraint create cross
    current current_date current_time current_timestamp database default deferrable deferred delete
    desc detach distinct do drop each else end escape except exclude exclusive exists explain fail
    filter first following for foreign from full generated glob group groups having if ignore
    immediate in index indexed initially inner insert instead intersect into is isnull join key last
    left like limit match materialized natural no not nothing notnull null nulls of offset on or
    order others outer over partition plan pragma preceding primary query raise range recursive
    references regexp reindex release rename replace restrict returning right rollback row rows
    savepoint select set table temp temporary then ties to transaction trigger unbounded union
    unique update using vacuum values view virtual when where window with without
"""
_KEYWORDS = frozenset(_KEYWORD_LIST.split())


def quote_name(name: str) -> str:
    """A table's or a column's name, as SQL."""
    return '"' + name.replace('"', '""') + '"'


def name_literal(name: str) -> str:
    """The same, with quotes only if they are needed."""
    return (
        name if _PLAIN_NAME.fullmatch(name) and name.lower() not in _KEYWORDS else quote_name(name)
    )


def literal(value: Value) -> str:
    """SQL that gives the value back, on one line."""
    if isinstance(value, str):
        quoted = "'" + value.replace("'", "''") + "'"
        if not _CONTROL.search(value):
            return quoted
        escaped = _CONTROL.sub(
            lambda found: f"\\u{ord(found[0]):04x}", quoted.replace("\\", "\\\\")
        )
        return f"unistr({escaped})"
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    if isinstance(value, float):
        return real(value).replace("Inf", "9.0e+999")
    return "NULL" if value is None else str(value)


def real(value: float) -> str:
    """SQLite writes reals in its own way, and only it can say how."""
    return str(_scratch().execute("select cast(? as text)", (value,)).fetchone()[0])


@cache
def _scratch() -> sqlite3.Connection:
    return sqlite3.connect(":memory:")
