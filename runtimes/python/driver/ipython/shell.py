"""What `get_ipython()` gives, and what IPython's syntax is translated into calls of.

The magics load on first use, so a session without them does not hold them.
"""

import builtins
import sys
from types import FrameType
from typing import Any

from .. import layout

_is_notebook = True


class Shell:
    """The part of IPython's `InteractiveShell` that notebooks call."""

    def __init__(self) -> None:
        self.config: dict[str, Any] = {}

    @property
    def user_ns(self) -> dict[str, Any]:
        """The variables of the cells."""
        from .. import cells

        return cells.namespace

    def run_line_magic(self, magic_name: str, line: str) -> Any:
        """Do what `%magic_name line` does."""
        return _run(f"%{magic_name}", line, "", sys._getframe(1))

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        """Do what a cell that begins with `%%magic_name line` does."""
        return _run(f"%%{magic_name}", line, cell, sys._getframe(1))

    def system(self, cmd: str) -> None:
        """Do what `!cmd` does."""
        _run("!", cmd, "", sys._getframe(1))

    def getoutput(self, cmd: str) -> Any:
        """Give what `lines = !cmd` assigns."""
        return _run("!!", cmd, "", sys._getframe(1))


SHELL = Shell()


def install() -> None:
    """Let cells call `get_ipython` without importing it."""
    vars(builtins)["get_ipython"] = _builtin


def leave_notebook() -> None:
    """A script has no IPython, and may test for that."""
    global _is_notebook
    _is_notebook = False
    vars(builtins).pop("get_ipython", None)


def get_ipython() -> Shell | None:
    """`IPython.get_ipython`: the shell for a notebook's own code, and `None` for other code."""
    return SHELL if _is_offered_to(sys._getframe(1)) else None


def _builtin() -> Shell:
    """The shell, which runs magics and commands."""
    if not _is_offered_to(sys._getframe(1)):
        raise NameError("name 'get_ipython' is not defined", name="get_ipython")
    return SHELL


def _is_offered_to(caller: FrameType) -> bool:
    """A library that finds a shell goes on to use IPython's internals, which are not here."""
    file = caller.f_globals.get("__file__")
    return _is_notebook and not str(file).startswith((layout.LIBRARY, layout.PACKAGES))


def _run(name: str, line: str, body: str, caller: FrameType) -> Any:
    from . import magics

    return magics.run(name, line, body, caller)
