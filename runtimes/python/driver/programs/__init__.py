"""The commands in `commands.txt`. Each starts from the image, as a process of its own."""

import os
import sys
import tempfile
import time
from collections.abc import Callable

from .. import services, streams
from ..processes import descriptors, identity, signals
from . import pdftotext, pip, python, sqlite
from .python import finish

__all__ = ["finish", "run"]

_COMMANDS: dict[str, Callable[[list[str]], None]] = {
    "pdftotext": pdftotext.main,
    "pip": pip.main,
    "pip3": pip.main,
    "python": python.main,
    "python3": python.main,
    "sqlite3": sqlite.main,
}


def run(command: str) -> None:
    """Become the process that was asked for, and run its command. A status is a `SystemExit`."""
    header, body = services.call("process_self", None)
    folder, *strings = os.fsdecode(bytes(body)).split("\0")[:-1]
    arguments, variables = strings[: header["args"]], strings[header["args"] :]
    identity.pid, identity.parent, identity.is_program = header["pid"], header["parent"], True
    descriptors.inheritable.update(header["fds"])
    streams.become_native(header["fds"])
    os.chdir(folder)
    _take_environment(variables)
    signals.take_over()
    sys.orig_argv = arguments
    _COMMANDS[command](arguments[1:])


def _take_environment(variables: list[str]) -> None:
    os.environ.clear()
    for variable in variables:
        name, _, value = variable.partition("=")
        if name:
            os.environ[name] = value
    tempfile.tempdir = None
    if "TZ" in os.environ:
        time.tzset()
