"""The magics that list, describe and delete variables, and that describe magics."""

import builtins
import gc
import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ... import cells, variables
from ..shell import get_ipython
from .registry import MAGICS, Call, Takes, UsageError, find, listing, magic

_OF_EVERY_MODULE = {"__builtins__", "__doc__", "__loader__", "__name__", "__package__", "__spec__"}
_LONGEST_FORM = 200


def _variable_names(call: Call) -> list[str]:
    return sorted(
        name
        for name, value in cells.namespace.items()
        if not name.startswith("_")
        and value is not get_ipython
        and (not call.words or type(value).__name__ in call.words)
    )


@magic("%who_ls")
def list_variables(call: Call) -> list[str]:
    """Give the names of the variables, or of those whose types are named."""
    return _variable_names(call)


@magic("%who", "%whos")
def print_variables(call: Call) -> None:
    """Print the variables, or those whose types are named. `%whos` adds a summary of each."""
    names = _variable_names(call)
    if not names:
        print("No variables have that type." if call.words else "There are no variables.")
    elif call.name == "%who":
        print(*names, sep="\t")
    else:
        # It is slow to load, and no other magic needs it.
        from tabulate import tabulate

        values = {name: cells.namespace[name] for name in names}
        rows = [(name, type(it).__name__, variables.summary(it)) for name, it in values.items()]
        print(tabulate(rows, ("Variable", "Type", "Data/Info"), disable_numparse=True))


@magic("%reset", short="fs")
def reset(call: Call) -> None:
    """Delete all variables, without asking. -s keeps those that begin with an underscore."""
    call.expect_no_words()
    everything = cells.namespace.keys() - _OF_EVERY_MODULE - {"get_ipython"}
    for name in _variable_names(call) if "-s" in call.options else everything:
        del cells.namespace[name]
    vars(builtins).pop("_", None)
    gc.collect()


@magic("%lsmagic")
def print_magics(_: Call) -> None:
    """Print the names of the magics."""
    print(listing())


@magic("%pinfo", "%pinfo2", takes=Takes.TEXT)
def describe(call: Call) -> None:
    """Print what `name?` does, or with `%pinfo2` what `name??` does, which adds the source."""
    subject = call.only_word("name")
    if subject.startswith("%"):
        print(inspect.getdoc(find(subject).run))
        return
    try:
        value = eval(subject, call.caller.f_globals, call.caller.f_locals)
    except (NameError, AttributeError, LookupError):
        if f"%{subject}" not in MAGICS:
            raise UsageError(f"Object `{subject}` not found.") from None
        print(inspect.getdoc(MAGICS[f"%{subject}"].run))
        return
    facts: dict[str, Callable[[Any], object]] = {"Type": lambda it: type(it).__name__}
    if callable(value):
        facts["Signature"] = lambda it: f"{subject}{inspect.signature(it)}"
    else:
        facts |= {"String form": lambda it: str(it)[:_LONGEST_FORM], "Length": len}
    facts["Docstring"] = lambda it: inspect.getdoc(it) or "<no docstring>"
    if call.name == "%pinfo2":
        facts["Source"] = _source
    for label, fact in facts.items():
        with suppress(TypeError, ValueError):
            text = str(fact(value)).rstrip()
            print(f"{label}:", text, sep="\n" if "\n" in text else " ")


def _source(value: Any) -> str:
    try:
        return inspect.getsource(value)
    except (OSError, TypeError):
        return "<not available>"
