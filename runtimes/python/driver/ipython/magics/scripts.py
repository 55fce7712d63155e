"""`%run`."""

import glob
import json
import os
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from ... import cells
from ..shell import get_ipython
from .code import Code
from .registry import Call, UsageError, magic

_IS_CODE = {"code": True, "markdown": False, "raw": False}
"""For each type of a notebook's cell."""


# The + leaves the options after the file's name to the script.
@magic("%run", short="+inme")
def run(call: Call) -> None:
    """Run a script or a notebook, and keep its variables.

    -i lets it see the cells' variables, -n keeps it from being `__main__`, -m takes a module, and
    -e ignores its exit status.
    """
    if not call.words:
        raise UsageError("%run takes the name of a file.")
    target, *arguments = map(os.path.expanduser, call.words)
    old_arguments = sys.argv
    sys.argv = [target, *_with_matches(arguments, call)]
    try:
        if "-m" in call.options:
            _take_variables(runpy.run_module(target, run_name="__main__", alter_sys=True))
        elif target.lower().endswith((".ipynb", ".ipy")):
            _run_notebook(target)
        else:
            lacks_suffix = not os.path.isfile(target) and os.path.isfile(f"{target}.py")
            _run_script(f"{target}.py" if lacks_suffix else target, call)
    except SystemExit as ended:
        if ended.code and "-e" not in call.options:
            raise
    finally:
        sys.argv = old_arguments


def _with_matches(arguments: list[str], call: Call) -> Iterator[str]:
    """Put the files that a pattern matches in its place, unless it was quoted."""
    for argument in arguments:
        is_bare = argument in call.line.split()
        yield from (is_bare and sorted(glob.glob(argument))) or [argument]


def _run_script(path: str, call: Call) -> None:
    sys.argv[0], path = path, os.path.abspath(path)
    with open(path, "rb") as file:
        source = file.read()
    code = compile(source, path, "exec", dont_inherit=True)
    name = os.path.splitext(os.path.basename(path))[0] if "-n" in call.options else "__main__"
    module = cells.main if "-i" in call.options else ModuleType(name)
    if b"get_ipython" in source:
        vars(module).setdefault("get_ipython", get_ipython)
    # A script's functions go on using its variables, but the cells get their own back.
    restored = vars(module) if module is cells.main else {}
    folder = os.path.dirname(path)
    sys.path.insert(0, folder)
    try:
        with _restoring(sys.modules, name), _restoring(restored, "__name__", "__file__"):
            sys.modules[name], module.__name__, module.__file__ = module, name, path
            exec(code, vars(module))  # noqa: S102 - the script is the user's.
    finally:
        if folder in sys.path:
            sys.path.remove(folder)
        _take_variables(vars(module))


def _run_notebook(path: str) -> None:
    with open(path, encoding="utf-8-sig") as file:
        text = file.read()
    sources = [text] if path.lower().endswith(".ipy") else _cells_of(path, text)
    for number, source in enumerate(sources, 1):
        cells.run_compiled(*Code(source, f"<cell {number} of {path}>", is_in_file=False).compile())


def _cells_of(path: str, text: str) -> list[str]:
    try:
        listed = json.loads(text)["cells"]
        return ["".join(cell["source"]) for cell in listed if _IS_CODE[cell["cell_type"]]]
    except (ValueError, LookupError, TypeError) as error:
        raise UsageError(f"%run: {path} is not a notebook of format 4 ({error!r}).") from None


def _take_variables(variables: dict[str, Any]) -> None:
    of_a_module = {*vars(ModuleType("")), "__builtins__", "__cached__", "__file__"}
    cells.namespace.update({name: variables[name] for name in variables if name not in of_a_module})


@contextmanager
def _restoring(entries: dict[str, Any], *keys: str) -> Iterator[None]:
    saved = {key: entries[key] for key in keys if key in entries}
    try:
        yield
    finally:
        for key in keys:
            entries.pop(key, None)
        entries.update(saved)
