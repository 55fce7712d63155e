"""Splits a script into statements and dot commands, and runs them."""

import csv
import re
import sqlite3
from collections.abc import Iterator
from contextlib import nullcontext, redirect_stdout

from .. import streams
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


def run(
    shell: Shell, script: str, *, bails: bool = False, first_line: int = 1, depth: int = 0
) -> None:
    """Run a script. `depth` counts the `.read` commands that led to it."""
    resume = 0
    for start, text in _pieces(script):
        if start < resume:
            continue
        try:
            _run_piece(shell, text, depth)
        except (sqlite3.Error, csv.Error, OSError, ShellError, ValueError, MemoryError) as error:
            line = script.count("\n", 0, start) + first_line
            quoted = text.partition("\n")[0][:200]
            cause = "out of memory" if isinstance(error, MemoryError) else error
            failure = ScriptError(f"Error near line {line}: {cause}\n  {quoted}")
            if bails or shell.bails:
                raise failure from None
            report(failure)
            shell.has_failed = True
            # As in the shell, the rest of the line is dropped.
            resume = _end_of(_LINE, script, start + len(text))


def report(error: ScriptError) -> None:
    """Print an error after the rows that came before it."""
    streams.flush()
    streams.write_error(f"{error}\n")


def is_blank(text: str) -> bool:
    """Whether it holds only space and whole comments."""
    return _BLANK.fullmatch(text) is not None


def _run_piece(shell: Shell, text: str, depth: int) -> None:
    output, included = shell.output, None
    try:
        with redirect_stdout(output) if output else nullcontext():
            if text.startswith("."):
                included = commands.run(shell, text)
            else:
                shell.execute(text)
    finally:
        if output and output is shell.output:
            output.flush()
            if shell.is_output_once:
                shell.redirect(None)
    if included is not None:
        if depth == _DEEPEST_READ:
            raise ShellError(f".read is nested more than {_DEEPEST_READ} deep")
        run(shell, included, depth=depth + 1)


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
