"""Lists the functions to call, and the ways to try calling each. Runs natively.

A call is a Python expression over the names in `MODULES` and `inputs.py`.
"""

import importlib
import inspect
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from sweep import inputs

_TABLES = tomllib.loads(Path(__file__).with_name("calls.toml").read_text(encoding="utf-8"))
_MOST_GENERIC_CALLS = 9
MODULES: dict[str, str] = _TABLES["modules"]


def of(group: str) -> dict[str, Any]:
    """Each function of a group, with the calls to try or the reason to leave it out."""
    functions: dict[str, Any] = {}
    table = _TABLES["groups"][group]
    for family in table.get("families", []):
        for owner in family["owners"]:
            for name, function in _public_functions(owner):
                path = f"{owner}.{name}"
                if reason := _reason_to_skip(name):
                    functions[path] = {"skipped": reason}
                else:
                    tried = _TABLES["arguments"][family["arguments"]]
                    most = {"most": family.get("most", _MOST_GENERIC_CALLS)}
                    functions[path] = _generic_calls(path, function, tried) | most
    if group == "stats":
        functions |= dict(_distributions())
    for estimator, calls in _estimators(table.get("estimators", [])):
        functions[estimator] = {"written": calls}
    for call in table.get("calls", []):
        known = (path for path in functions if call.startswith(path + "("))
        entry = functions.setdefault(max(known, key=len, default=call.partition("(")[0]), {})
        entry.pop("skipped", None)
        entry.setdefault("written", []).append(call)
    return functions


def _public_functions(owner: str) -> Iterator[tuple[str, Any]]:
    root = owner.partition(".")[0]
    modules = {root: importlib.import_module(MODULES[root])} if root in MODULES else {}
    holder = eval(owner, inputs.of_size(100) | modules)
    for name in sorted(set(getattr(holder, "__all__", dir(holder)))):
        found = None
        # A property may refuse, as one that needs a package which is not installed does.
        with suppress(Exception):
            found = getattr(holder, name)
        is_distribution = hasattr(found, "rvs")
        if callable(found) and not (name[0] == "_" or inspect.isclass(found) or is_distribution):
            yield name, found


def _reason_to_skip(name: str) -> str | None:
    return next((why for why, names in _TABLES["skipped"].items() if name in names.split()), None)


def _generic_calls(path: str, function: Any, arguments: list[str]) -> dict[str, list[str]]:
    """Calls with each list of arguments, and keywords to add to those that work."""
    try:
        parameters = dict(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        parameters = {}
    if "nan_policy" not in parameters:
        arguments = [listed for listed in arguments if "nan_policy" not in listed]
    if hasattr(function, "nin"):
        # One more argument would be taken as the place for the output.
        arguments = [listed for listed in arguments if listed.count(",") + 1 == function.nin]
    flags = [
        f"{name}={not parameter.default}"
        for name, parameter in parameters.items()
        if isinstance(parameter.default, bool) and name not in _TABLES["flags_left_alone"]
    ]
    return {"tried": [f"{path}({listed})" for listed in arguments], "flags": flags}


def _distributions() -> Iterator[tuple[str, dict[str, list[str]]]]:
    """With the shape parameters that scipy lists for its own documentation."""
    shapes = importlib.import_module("scipy.stats._distr_params")
    for listed, uses in (
        (shapes.distcont, ["pdf(p)"]),
        (shapes.distdiscrete, ["pmf(k)", "cdf(k)", "rvs(n, random_state=1)"]),
    ):
        for name, parameters in listed:
            if isinstance(name, str):
                frozen = f"stats.{name}(*{parameters!r})"
                yield f"stats.{name}", {"written": [f"{frozen}.{use}" for use in uses]}


def _estimators(kinds: list[dict[str, Any]]) -> Iterator[tuple[str, list[str]]]:
    for kind in kinds:
        for made in kind["made"]:
            yield made.partition("(")[0], [use.format(made) for use in kind["uses"]]
