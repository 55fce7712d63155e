"""Compiles the Python that a magic is given, as the lines and columns where it was typed."""

import ast
import asyncio
import linecache
from collections.abc import Iterable
from dataclasses import dataclass
from types import CodeType

from ... import cells, sources
from .registry import Call, UsageError


@dataclass(frozen=True)
class Code:
    """Python in a magic's line or body, after as much blank space as lay before it in `file`."""

    source: str
    file: str
    is_in_file: bool
    """If not, it was passed as a string, and `file` is a name made for it."""

    @classmethod
    def in_line(cls, call: Call) -> "Code":
        """The code that follows a magic's name and options."""
        file, number = call.caller.f_code.co_filename, call.caller.f_lineno
        typed = linecache.getline(file, number).rstrip()
        if not typed.endswith(call.text):
            return cls(call.text, f"<{call.name} in line {number} of {file.strip('<>')}>", False)
        # Python skips form feeds, where spaces would be indentation.
        column = len(typed.removesuffix(call.text).encode())
        return cls("\n" * (number - 1) + "\f" * column + call.text, file, True)

    @classmethod
    def in_body(cls, call: Call) -> "Code":
        """The code below a cell magic's line."""
        file, number = call.caller.f_code.co_filename, call.caller.f_lineno
        typed = "".join(linecache.getlines(file)[number:])
        if typed.split() != call.body.split():
            return cls(call.body, f"<{call.name} in line {number} of {file.strip('<>')}>", False)
        return cls("\n" * number + call.body, file, True)

    def parse(self) -> ast.Module:
        """Its tree, with its own magics translated."""
        return cells.parse(self.source, self.file)

    def compile(self) -> tuple[CodeType | None, CodeType | None]:
        """Its statements and its last expression, as of a cell."""
        parts = cells.compile_cell(self.source, self.file)
        self.keep(filter(None, parts))
        return parts

    def keep(self, compiled: Iterable[CodeType]) -> None:
        """Have tracebacks show its text for as long as `compiled` lives."""
        if self.is_in_file:
            sources.keep_for(self.file, compiled)
        else:
            sources.keep(self.file, self.source, compiled)


def run(parts: tuple[CodeType | None, CodeType | None], call: Call) -> object:
    """Run compiled code among the caller's variables, and give its last expression's value."""
    scope, local = call.caller.f_globals, call.caller.f_locals
    if any(map(cells.awaits, parts)):
        if local is not cells.namespace or asyncio._get_running_loop():
            raise UsageError(f"{call.name} cannot await in a function, or in a cell that awaits.")
        return cells.run_compiled(*parts)
    _, value = [eval(part, scope, local) if part else None for part in parts]
    return value
