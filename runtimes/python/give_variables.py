"""Gives an interpreter the operator's environment variables, in a cell that leaves no trace.

The host runs today's text in the sessions of every release. So of the driver it may use only what
all of them have, and the record in `sys` is part of the stored format.
"""

import os
import sys
import tempfile
import time
from contextlib import suppress
from typing import Any

_RECORD = "_cellkeep_variables"

Record = dict[str, tuple[str, str | None]]
"""For each name, the value that was last given, and the one that was there before the first."""


def give(encoded: str, mark: str) -> None:
    """Take names and values in hex, each ended by a zero byte. Success leaves `mark` in `sys`."""
    state = vars(sys)
    driver: dict[str, Any] = state["_cellkeep_handle"].__globals__
    # The user's next cell gets this one's number.
    driver["cells"].sources._cells -= 1
    for old_mark in [name for name in state if name.startswith(f"{_RECORD}_")]:
        del state[old_mark]
    words = bytes.fromhex(encoded).decode().split("\0")[:-1]
    try:
        _update(state.setdefault(_RECORD, {}), dict(zip(words[::2], words[1::2], strict=True)))
    except Exception as error:  # noqa: BLE001 - earlier cells may have replaced anything.
        driver["current"].notify(f"The cause is {type(error).__name__}: {error}.")
        return
    if words:
        state[mark] = True
    else:
        del state[_RECORD]


def _update(record: Record, variables: dict[str, str]) -> None:
    for name in record.keys() - variables.keys():
        given, original = record[name]
        _set(name, original)
        _follow(name, given, "")
        del record[name]
    for name, value in variables.items():
        given, original = record.get(name, ("", os.environ.get(name)))
        if name not in record or given != value:
            _set(name, value)
            _follow(name, given, value)
            record[name] = (value, original)


def _set(name: str, value: str | None) -> None:
    if value is None:
        os.environ.pop(name, None)
        # Code may have set it behind `os.environ`'s back.
        os.unsetenv(name)
    else:
        os.environ[name] = value


def _follow(name: str, old: str, new: str) -> None:
    """Put a change in force, where Python reads the variable only once."""
    if name == "TZ" and hasattr(time, "tzset"):
        time.tzset()
    elif name == "TMPDIR":
        tempfile.tempdir = None
    elif name == "PYTHONPATH":
        for folder in _folders(old):
            with suppress(ValueError):
                sys.path.remove(folder)
        # The first place is the working folder's, or the script's.
        sys.path[1:1] = _folders(new)


def _folders(path: str) -> list[str]:
    return [os.path.normpath(os.path.join("/workspace", one)) for one in path.split(":") if path]
