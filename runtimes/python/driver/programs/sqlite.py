"""The `sqlite3` command, on the driver of the `sqlite` language."""

import shlex
import signal
import sqlite3
import sys
from collections.abc import Iterable, Iterator

from .. import streams
from ..sql import commands, script
from ..sql.output import MODES
from ..sql.shell import Shell

USAGE = f"""\
Usage: sqlite3 [OPTIONS] [FILENAME [SQL...]]
  -bail            stop after the first error
  -cmd COMMAND     run COMMAND first
  -init FILE       read FILE first
  -header, -noheader
  -nullvalue TEXT  print TEXT for NULL
  -readonly        open the database read-only
  -separator TEXT  put TEXT between columns
  -version         print the version of SQLite
  -{", -".join(mode for mode in MODES if mode != "insert")}
"""

_ALWAYS_SO = ("batch", "noinit", "utf8")


def main(words: list[str]) -> None:
    """Run the SQL in the arguments, or else that on standard input."""
    # The native program is not Python, and these end it quietly.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    shell = Shell(undecodable="surrogateescape")
    shell.bails = False
    try:
        first, given = _configure(shell, iter(words))
        for text in first:
            script.run(shell, text)
        for text in given:
            script.run(shell, text, bails=True)
        if not given and sys.stdin:
            for line, text in _complete_pieces(sys.stdin):
                script.run(shell, text, first_line=line)
                sys.stdout.flush()
    except script.ScriptError as error:
        script.report(error)
        raise SystemExit(1) from None
    finally:
        streams.flush()
    raise SystemExit(int(shell.has_failed))


def _configure(shell: Shell, words: Iterator[str]) -> tuple[list[str], list[str]]:
    """Open the database, and give what the options say to run first, and the SQL arguments."""
    first: list[str] = []
    plain: list[str] = []
    access: list[str] = []
    for word in words:
        if word == "--" or not word.startswith("-"):
            plain.extend(words if word == "--" else [word])
            continue
        match name := word[1:].removeprefix("-"):
            case "bail":
                shell.bails = True
            case "readonly":
                access = ["--readonly"]
            case "header" | "headers" | "noheader" | "noheaders":
                shell.style.headers = name.startswith("header")
            case "separator":
                shell.style.separator = _value(word, words)
            case "nullvalue":
                shell.style.null = _value(word, words)
            case "cmd":
                first.append(_value(word, words))
            case "init":
                first.insert(0, f".read {shlex.quote(_value(word, words))}")
            case "help" | "version":
                print(USAGE if name == "help" else _version(shell), end="")
                raise SystemExit
            case _ if name in MODES and name != "insert":
                shell.style.set_mode(name)
                # Pipelines count on this, though `.mode csv` ends its lines with CRLF.
                shell.style.line_end = "\n"
            case _ if name not in _ALWAYS_SO:
                raise SystemExit(f"sqlite3: Error: unknown option: {word}\n{USAGE}".rstrip())
    if plain and plain[0]:
        try:
            commands.open_database(shell, *access, plain[0])
        except sqlite3.Error as error:
            raise SystemExit(f'Error: unable to open database "{plain[0]}": {error}') from None
    return first, plain[1:]


def _value(option: str, words: Iterator[str]) -> str:
    if (value := next(words, None)) is None:
        raise SystemExit(f"sqlite3: Error: missing argument to {option}")
    return value


def _version(shell: Shell) -> str:
    return " ".join(shell.query("select sqlite_version(), sqlite_source_id()")[0]) + " (32-bit)\n"


def _complete_pieces(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Whole statements and commands as they arrive, each with the number of its first line."""
    held: list[str] = []
    start = 1
    for number, line in enumerate(lines, 1):
        if not held:
            start = number
            if line.startswith("#") or script.is_blank(line):
                continue
        held.append(line.removeprefix("\ufeff") if number == 1 else line)
        is_command = len(held) == 1 and held[0].lstrip().startswith(".")
        if is_command or (";" in line and _is_complete("".join(held))):
            yield start, "".join(held)
            held.clear()
    if held:
        yield start, "".join(held)


def _is_complete(text: str) -> bool:
    return sqlite3.complete_statement(text.encode(errors="replace").decode().replace("\0", " "))
