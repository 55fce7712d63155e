"""Splits a script into statements and dot commands, and runs them until one fails."""

import csv
import re
import sqlite3
from collections.abc import Iterator

from . import commands
from .shell import Shell, ShellError

_BLANK = re.compile(r"(?:[\s;]+|--[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_THROUGH_SEMICOLON = re.compile(
    r"""(?:[^;'"`\[/-]+|'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|[/-])*+;""",
    re.DOTALL,
)
_LINE = re.compile(r".*")
_DEEPEST_READ = 25


class ScriptError(Exception):
    """A failure, with the line that it happened on."""


def run(shell: Shell, script: str, depth: int = 0) -> None:
    """Run a script. `depth` counts the `.read` commands that led to it."""
    for start, text in _pieces(script):
        try:
            if not text.startswith("."):
                shell.execute(text)
            elif (included := commands.run(shell, text)) is not None:
                if depth == _DEEPEST_READ:
                    raise ShellError(f".read is nested more than {_DEEPEST_READ} deep")
                run(shell, included, depth + 1)
        except (sqlite3.Error, csv.Error, OSError, ShellError, ValueError, MemoryError) as error:
            line = script.count("\n", 0, start) + 1
            quoted = text.partition("\n")[0][:200]
            cause = "out of memory" if isinstance(error, MemoryError) else error
            raise ScriptError(f"Error near line {line}: {cause}\n  {quoted}") from None


def _pieces(script: str) -> Iterator[tuple[int, str]]:
    end = 0
    while (start := _end_of(_BLANK, script, end)) < len(script):
        if script[start] == ".":
            end = _end_of(_LINE, script, start)
        else:
            end = _end_of(_THROUGH_SEMICOLON, script, start)
            # The body of a trigger has semicolons of its own.
            while end < len(script) and not sqlite3.complete_statement(script[start:end]):
                end = _end_of(_THROUGH_SEMICOLON, script, end)
        yield start, script[start:end]


def _end_of(pattern: re.Pattern[str], script: str, start: int) -> int:
    match = pattern.match(script, start)
    return match.end() if match else len(script)
