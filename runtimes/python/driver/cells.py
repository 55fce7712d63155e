"""Runs a cell in `__main__`."""

import __future__

import ast
import builtins
import sys
from inspect import CO_COROUTINE
from keyword import iskeyword
from types import CodeType, ModuleType
from typing import Any

from . import reserve, shield, sources
from .compat import event_loop
from .ipython import shell, showing

main = ModuleType("__main__")
namespace = vars(main)

_FUTURE_FLAGS = __future__.annotations.compiler_flag
_flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT

# Bound now, since they are called while the user's builtins are in place.
_evaluate = eval
_repr = repr


def install() -> None:
    """Give the user a `__main__` that holds nothing of the boot."""
    namespace["__builtins__"] = builtins
    sys.modules["__main__"] = main
    vars(builtins)["display"] = showing.display
    # Exported scripts look for this name, so it must not change.
    vars(sys)["_cellkeep_run_cell"] = _run_exported_cell


def _run_exported_cell(source: str, variables: dict[str, Any]) -> None:
    from .ipython import exported

    exported.run_cell(source, variables)


def run_cell(source: str) -> str | None:
    """Run a cell, and return the `repr` of its last expression if that has a value to show."""
    name = sources.next_name()
    statements, expression = compile_cell(source, name)
    sources.keep(name, source, filter(None, (statements, expression)))
    # Warnings are shown once for each line number, and every cell has a line 1.
    namespace.pop("__warningregistry__", None)
    reserve.hold()
    try:
        shield.put_back()
        value = run_compiled(statements, expression)
        text = None if value is None else _repr(value)
    finally:
        reserve.release_if_needed()
        shield.lift()
    if text is None:
        return None
    vars(builtins)["_"] = value
    return showing.show_result(value, text)


def parse(source: str, name: str) -> ast.Module:
    """Parse a cell. IPython's syntax is looked for only in what is not valid Python."""
    if "get_ipython" in source:
        namespace.setdefault("get_ipython", shell.get_ipython)
    flags = _flags | ast.PyCF_ONLY_AST
    try:
        tree: ast.Module = compile(source, name, "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        as_python = error
    else:
        return tree
    from .ipython import syntax

    return syntax.parse(source, name, flags, as_python)


def compile_cell(source: str, name: str) -> tuple[CodeType | None, CodeType | None]:
    """A cell's statements, and its last expression if that is to be shown."""
    global _flags
    if whole := _compile_as_expression(source, name):
        return None, whole
    try:
        tree = parse(source, name)
        last = tree.body[-1] if tree.body else None
        expression = None
        if isinstance(last, ast.Expr) and not _ends_in_semicolon(source, last):
            tree.body.pop()
            echoed = ast.Expression(last.value)
            expression = compile(echoed, name, "eval", _flags, dont_inherit=True)
        statements = compile(tree, name, "exec", _flags, dont_inherit=True) if tree.body else None
    except SyntaxError as error:
        # Errors found after parsing, such as a stray `return`, come without their line.
        lines = sources.lines_of(source)
        if error.text is None and error.lineno and error.lineno <= len(lines):
            error.text = lines[error.lineno - 1]
        raise
    if statements:
        _flags |= statements.co_flags & _FUTURE_FLAGS
    return statements, expression


def _compile_as_expression(source: str, name: str) -> CodeType | None:
    """Compile a cell that is one expression with no syntax tree, which is most of the usual cost.

    A failed try costs as much as that saves, so only a line that looks like an expression is tried.
    One with a backslash is not, since a warning about its escapes could then be shown twice.
    """
    if any(mark in source.rstrip() for mark in ("\n", ";", "\\", "get_ipython")):
        return None
    start = source.partition("(")[0]
    if "=" in start or iskeyword(start.partition(" ")[0]):
        return None
    try:
        compiled: CodeType = compile(source, name, "eval", _flags, dont_inherit=True)
    except SyntaxError:
        return None
    return compiled


def _ends_in_semicolon(source: str, last: ast.Expr) -> bool:
    if ";" not in source or last.end_lineno is None:
        return False
    line = sources.lines_of(source)[last.end_lineno - 1].encode()
    return line[last.end_col_offset :].lstrip().startswith(b";")


def run_compiled(statements: CodeType | None, expression: CodeType | None) -> object:
    """A cell that awaits anywhere runs wholly in the loop, so that any line can start a task."""
    if awaits(statements) or awaits(expression):
        return event_loop.run_cell(_run_in_loop(statements, expression))
    if statements:
        _evaluate(statements, namespace)
    return _evaluate(expression, namespace) if expression else None


async def _run_in_loop(*parts: CodeType | None) -> object:
    value: Any = None
    for part in parts:
        value = _evaluate(part, namespace) if part else None
        if awaits(part):
            value = await value
    return value


def awaits(code: CodeType | None) -> bool:
    """Whether compiled code has an `await` at its top level."""
    return code is not None and code.co_flags & CO_COROUTINE != 0
