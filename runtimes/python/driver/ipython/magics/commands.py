"""`!command`, and the magics that start a program."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from ... import cells, current
from .registry import Call, Takes, UsageError, magic

_ALIASES = ("%cat", "%cp", "%ls", "%mkdir", "%mv", "%rm", "%rmdir")
_INTERPRETERS = ("%%bash", "%%sh", "%%python", "%%python3")
_OUTPUT_OPTIONS = ("out=", "err=", "no-raise-error")
_BOUNDED_VERSION = re.compile(r"(?<!\S)[A-Za-z][\w.,\[\]-]*[<>]=?\d[\w.,*<>=!~]*(?!\S)")


class SList(list[str]):
    """The lines that a command printed."""

    @property
    def s(self) -> str:
        """The lines, with spaces between them."""
        return " ".join(self)

    @property
    def n(self) -> str:
        """The lines, with newlines between them."""
        return "\n".join(self)

    @property
    def l(self) -> "SList":  # noqa: E743 - IPython's name.
        """The lines."""
        return self

    @property
    def p(self) -> list[Path]:
        """The lines that name files, as paths."""
        return [Path(line) for line in self if os.path.exists(line)]

    def grep(
        self, pattern: str | Callable[[str], object], prune: bool = False, field: int | None = None
    ) -> "SList":
        """The lines that match in either case, or with `prune` the others."""
        test = re.compile(pattern, re.IGNORECASE).search if isinstance(pattern, str) else pattern
        return SList(
            line
            for line in self
            if bool(test(line if field is None else _words_at(line, field))) != bool(prune)
        )

    def fields(self, *fields: int) -> "SList | list[list[str]]":
        """Those words of each line, as awk would print them, or else all words as lists."""
        if not fields:
            return [line.split() for line in self]
        return SList(filter(None, (_words_at(line, *fields) for line in self)))

    def sort(self, field: int | None = None, nums: bool = False) -> "SList":  # type: ignore[override]
        """A sorted copy: by one word if `field` is given, and by its digits if `nums` is."""

        def key(line: str) -> tuple[int | str, str]:
            text = line if field is None else _words_at(line, field)
            return int("0" + re.sub(r"\D", "", text)) if nums else text, line

        return SList(sorted(self, key=key))


def _words_at(line: str, *indexes: int) -> str:
    words = line.split()
    return " ".join(words[index] for index in indexes if -len(words) <= index < len(words))


@magic("!", takes=Takes.TEXT)
def command(call: Call) -> None:
    """Run a command in bash. Its status is kept as `_exit_code`."""
    _run_in_shell(call.text, call)


@magic("!!", "%sx", takes=Takes.TEXT)
def command_output(call: Call) -> SList:
    """Run a command in bash, and give the lines of its output and its errors."""
    ended = subprocess.run(
        ["/bin/bash", "-c", call.text],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    _report(ended.returncode, call)
    return SList(ended.stdout.decode(errors="replace").splitlines())


@magic(*_ALIASES, takes=Takes.TEXT)
def alias(call: Call) -> None:
    """Run the command of that name."""
    program = "ls -F" if call.name == "%ls" else call.name.lstrip("%")
    _run_in_shell(f"{program} {call.text}", call)


@magic("%pip", takes=Takes.TEXT)
def pip(call: Call) -> None:
    """Run pip. What it installs can be imported at once."""
    # The shell would read `name>=2` as a redirection, and pip would take any version.
    arguments = _BOUNDED_VERSION.sub(lambda found: shlex.quote(found[0]), call.text)
    _run_in_shell(f"/usr/bin/pip {arguments}", call)


@magic(*_INTERPRETERS, short="seux", long=_OUTPUT_OPTIONS)
@magic("%%script", long=_OUTPUT_OPTIONS)
def script(call: Call) -> None:
    """Give the rest of the cell to a program as its input, and fail if that does.

    --out NAME and --err NAME keep its output in variables, and --no-raise-error lets it fail.
    """
    flags = [option for option in call.options if not option.startswith("--")]
    arguments = call.words if call.name == "%%script" else [call.name[2:], *flags, *call.words]
    if not arguments:
        raise UsageError("%%script takes the name of a program.")
    body = call.body.replace("\r\n", "\n").encode()
    status = _run(arguments, body, call.options.get("--out"), call.options.get("--err"))
    if status and "--no-raise-error" not in call.options:
        raise subprocess.CalledProcessError(status, arguments[0])


def _run_in_shell(text: str, call: Call) -> None:
    status = cells.namespace["_exit_code"] = _run(["/bin/bash", "-c", text])
    _report(status, call)


def _report(status: int, call: Call) -> None:
    """The cell goes on, as in IPython, so its verdict will not tell."""
    if status:
        current.notify(f"The command in line {call.caller.f_lineno} ended with status {status}.")


def _run(
    arguments: list[str], data: bytes | None = None, out: str | None = None, err: str | None = None
) -> int:
    """Send a program's output to the variables named, or else to wherever `print` would send it."""
    ended = subprocess.run(
        arguments,
        check=False,
        input=data,
        stdout=subprocess.PIPE if out or sys.stdout is not sys.__stdout__ else None,
        stderr=subprocess.PIPE if err or sys.stderr is not sys.__stderr__ else None,
    )
    for output, name, stream in ((ended.stdout, out, sys.stdout), (ended.stderr, err, sys.stderr)):
        if name:
            cells.namespace[name] = output.decode(errors="replace")
        elif output:
            stream.write(output.decode(errors="replace"))
    return ended.returncode
