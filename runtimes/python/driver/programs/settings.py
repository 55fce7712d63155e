"""Puts the `python` command's options into effect, in an interpreter that has already started."""

import os
import sys
import warnings
from typing import Any

from .. import current, layout, streams
from . import optimizing
from .options import Options

_ALWAYS_FOUND_FIRST = ("built-in", "frozen")
_WITHOUT_EFFECT = (
    "PYTHONDEBUG",
    "PYTHONDEVMODE",
    "PYTHONFAULTHANDLER",
    "PYTHONHASHSEED",
    "PYTHONHOME",
    "PYTHONINSPECT",
    "PYTHONMALLOC",
    "PYTHONMALLOCSTATS",
    "PYTHONNODEBUGRANGES",
    "PYTHONPERFSUPPORT",
    "PYTHONPLATLIBDIR",
    "PYTHONPROFILEIMPORTTIME",
    "PYTHONPYCACHEPREFIX",
    "PYTHONTRACEMALLOC",
    "PYTHONUSERBASE",
    "PYTHONVERBOSE",
    "PYTHONWARNDEFAULTENCODING",
    "PYTHON_CONTEXT_AWARE_WARNINGS",
    "PYTHON_CPU_COUNT",
    "PYTHON_FROZEN_MODULES",
    "PYTHON_GIL",
    "PYTHON_LAZY_IMPORTS",
    "PYTHON_THREAD_INHERIT_CONTEXT",
)
"""The interpreter reads these only as it starts, which was before the image was made."""


def apply(options: Options) -> None:
    """Set the flags, the streams, the warning filters and the search path."""
    _report_variables(options)
    switches, isolated = options.switches, "I" in options.switches
    digits = options.features.get("int_max_str_digits") or options.variable("PYTHONINTMAXSTRDIGITS")
    if digits:
        sys.set_int_max_str_digits(int(digits))
    flags: Any = sys.flags
    sys.flags = flags.__replace__(
        optimize=options.level("O", "PYTHONOPTIMIZE"),
        no_site=int("S" in switches),
        ignore_environment=int(options.ignores_environment),
        isolated=int(isolated),
        quiet=switches["q"],
        safe_path=isolated or bool(options.level("P", "PYTHONSAFEPATH")),
    )
    sys._xoptions.update(options.features)
    if sys.flags.optimize:
        optimizing.install(min(sys.flags.optimize, 2))
    encoding, _, errors = options.variable("PYTHONIOENCODING").partition(":")
    if encoding or errors:
        streams.set_encoding(encoding or "utf-8", errors or "strict")
    if options.level("u", "PYTHONUNBUFFERED"):
        streams.unbuffer()
    filters = [*filter(None, options.variable("PYTHONWARNINGS").split(",")), *options.warnings]
    if filters:
        sys.warnoptions[:] = filters
        vars(warnings)["_processoptions"](filters)
    sys.path[:] = [layout.BUNDLED.rstrip("/"), *([] if "S" in switches else [layout.PACKAGES])]
    if folders := options.variable("PYTHONPATH"):
        for folder in reversed(dict.fromkeys(map(os.path.abspath, folders.split(":")))):
            search_first(folder)


def search_first(folder: str) -> None:
    """Put a folder at the front of the path, ahead even of modules that the image has loaded."""
    sys.path.insert(0, folder)
    try:
        entries = os.listdir(folder or ".")
    except OSError:
        return
    for entry in entries:
        name = entry.removesuffix(".py")
        if name not in sys.modules or "." in name or name == "__main__":
            continue
        origin = getattr(sys.modules[name].__spec__, "origin", None)
        is_module = name != entry or os.path.exists(os.path.join(folder, name, "__init__.py"))
        if is_module and origin not in _ALWAYS_FOUND_FIRST and name != "encodings":
            for loaded in [loaded for loaded in sys.modules if loaded.partition(".")[0] == name]:
                del sys.modules[loaded]


def _report_variables(options: Options) -> None:
    names = [name for name in _WITHOUT_EFFECT if options.variable(name)]
    names += ["PYTHONUTF8=0"] if options.variable("PYTHONUTF8") == "0" else []
    for name in names:
        more = " Every program has the same hash seed." if name == "PYTHONHASHSEED" else ""
        current.notify(f"{name} has no effect on this sandbox's python.{more}")
