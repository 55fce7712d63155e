"""What `get_ipython()` gives, and what IPython's syntax is translated into calls of.

The magics load on first use, so a session without them does not hold them.
"""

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


def leave_notebook() -> None:
    """A script has no IPython, and may test for that."""
    global _is_notebook
    _is_notebook = False


def get_ipython() -> Shell | None:
    """The shell for a notebook's own code, and `None` for other code.

    A library that found a shell would go on to use IPython's internals, which are not here. Some
    do so on merely finding this name, so it is not a builtin: a cell that mentions it is given it.
    """
    file = str(sys._getframe(1).f_globals.get("__file__"))
    is_library = file.startswith((layout.LIBRARY, layout.PACKAGES))
    return SHELL if _is_notebook and not is_library else None


def _run(name: str, line: str, body: str, caller: FrameType) -> Any:
    from . import magics

    return magics.run(name, line, body, caller)
