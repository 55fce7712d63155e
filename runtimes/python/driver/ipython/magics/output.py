"""The magics that show the rest of a cell, or keep what it prints from being shown."""

import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO

from ... import cells
from . import code
from .code import Code
from .registry import Call, magic


@dataclass
class CapturedIO:
    """What a cell under `%%capture` printed."""

    stdout: str = ""
    stderr: str = ""

    def show(self) -> None:
        """Print it after all."""
        sys.stdout.write(self.stdout)
        sys.stderr.write(self.stderr)

    __call__ = show

    def __str__(self) -> str:
        return self.stdout


@magic("%%capture", long=("no-stdout", "no-stderr", "no-display"))
def capture(call: Call) -> None:
    """Run the rest of the cell and show nothing. A variable that is named gets what it printed."""
    name = call.only_word("variable's name") if call.words else None
    parts = Code.in_body(call).compile()
    output, errors = StringIO(), StringIO()
    try:
        with ExitStack() as stack:
            if "--no-stdout" not in call.options:
                stack.enter_context(redirect_stdout(output))
            if "--no-stderr" not in call.options:
                stack.enter_context(redirect_stderr(errors))
            code.run(parts, call)
    finally:
        if name:
            cells.namespace[name] = CapturedIO(output.getvalue(), errors.getvalue())
