"""`.dump`: the statements that would make the database again."""

import re
from collections.abc import Iterator

from .literals import literal, name_literal, quote_name
from .shell import Shell

_QUOTED_TABLE = re.compile(r"""CREATE TABLE (?=['"])""")
_VIRTUAL = "CREATE VIRTUAL TABLE"
_OBJECTS = "select name, sql from sqlite_schema where sql is not null and name like ?"


def statements(shell: Shell, pattern: str) -> Iterator[str]:
    """For the objects whose names are like `pattern`."""
    tables = shell.query(
        f"{_OBJECTS} and type = 'table' order by name = 'sqlite_sequence', rowid", pattern
    )
    has_virtual = False
    if any(sql.startswith(_VIRTUAL) for _, sql in tables):
        yield "/* WARNING: Script requires that SQLITE_DBCONFIG_DEFENSIVE be disabled */"
    yield "PRAGMA foreign_keys=OFF;"
    yield "BEGIN TRANSACTION;"
    for name, sql in tables:
        if sql.startswith(_VIRTUAL):
            # Making it in the usual way would make its shadow tables too, which are dumped as well.
            yield from [] if has_virtual else ["PRAGMA writable_schema=ON;"]
            has_virtual = True
            row = ",".join(map(literal, ("table", name, name, 0, sql)))
            yield f"INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES({row});"
            continue
        if name == "sqlite_sequence":
            yield "DELETE FROM sqlite_sequence;"
        elif name.startswith("sqlite_stat"):
            yield "ANALYZE sqlite_schema;"
        else:
            yield _QUOTED_TABLE.sub("CREATE TABLE IF NOT EXISTS ", sql, 1) + ";"
        yield from _rows(shell, name)
    for _, sql in shell.query(f"{_OBJECTS} and type != 'table' order by type desc, rowid", pattern):
        yield f"{sql};"
    yield from ["PRAGMA writable_schema=OFF;"] if has_virtual else []
    yield "COMMIT;"


def _rows(shell: Shell, table: str) -> Iterator[str]:
    # This list leaves out generated columns, which take no value.
    columns = shell.query("select name from pragma_table_info(?)", table)
    select = f"select {','.join(quote_name(name) for (name,) in columns)} from {quote_name(table)}"
    for row in shell.connection.execute(select):
        yield f"INSERT INTO {name_literal(table)} VALUES({','.join(map(literal, row))});"
