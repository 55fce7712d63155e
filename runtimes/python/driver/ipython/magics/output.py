"""The magics that display the rest of a cell, or keep its output back."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from io import StringIO

from ... import capturing, cells, figures
from .. import forms, showing
from . import code
from .code import Code
from .registry import Call, magic

_TYPES = {
    "%%html": forms.HTML,
    "%%HTML": forms.HTML,
    "%%javascript": forms.JAVASCRIPT,
    "%%latex": forms.LATEX,
    "%%markdown": forms.MARKDOWN,
    "%%svg": forms.SVG,
}


class CapturedIO:
    """The output of a cell under `%%capture`."""

    def __init__(self) -> None:
        self._stdout, self._stderr = StringIO(), StringIO()
        self._displays: list[Callable[[], object]] = []

    @property
    def stdout(self) -> str:
        """What it wrote to standard output."""
        return self._stdout.getvalue()

    @property
    def stderr(self) -> str:
        """What it wrote to standard error."""
        return self._stderr.getvalue()

    def show(self) -> None:
        """Show all of it, with what it displayed."""
        sys.stdout.write(self.stdout)
        sys.stderr.write(self.stderr)
        for display in self._displays:
            display()

    __call__ = show

    def __str__(self) -> str:
        return self.stdout


@magic(*_TYPES)
def display_body(call: Call) -> None:
    """Display the rest of the cell in the format that the magic names."""
    call.expect_no_words()
    showing.display({_TYPES[call.name]: call.body}, raw=True)


@magic("%%capture", long=("no-stdout", "no-stderr", "no-display"))
def capture(call: Call) -> object:
    """Run the rest of the cell and show nothing. A variable that is named gets its output.

    --no-stdout, --no-stderr and --no-display each let one kind of output through.
    """
    name = call.only_word("variable's name") if call.words else None
    parts = Code.in_body(call).compile()
    captured = CapturedIO()
    try:
        with ExitStack() as stack:
            if "--no-stdout" not in call.options:
                stack.enter_context(redirect_stdout(captured._stdout))
            if "--no-stderr" not in call.options:
                stack.enter_context(redirect_stderr(captured._stderr))
            if "--no-display" not in call.options:
                stack.enter_context(_keeping_displays(captured._displays))
            value = code.run(parts, call)
            if "--no-display" in call.options:
                return value
            if value is not None:
                showing.display(value)
            figures.show_open()
            return None
    finally:
        if name:
            cells.namespace[name] = captured


@contextmanager
def _keeping_displays(displays: list[Callable[[], object]]) -> Iterator[None]:
    outer, capturing.outputs = capturing.outputs, displays
    try:
        yield
    finally:
        capturing.outputs = outer
