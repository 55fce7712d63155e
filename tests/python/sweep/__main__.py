"""Compares the libraries' results in the sandbox with those of native CPython 3.15.

Fails if a value, a shape or an integer's width differs in a way that explained.toml does not list.
"""

import argparse
import re
import sys
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sweep import compare, interpreters
from sweep.reference import LARGE, SMALL, Case, Reference

GROUPS = list(tomllib.loads(Path(__file__).with_name("calls.toml").read_text("utf-8"))["groups"])


@dataclass
class Tally:
    """What happened to one group's functions."""

    functions: int = 0
    calls: int = 0
    unexplained: int = 0
    explained: Counter[str] = field(default_factory=Counter)
    only_small: list[str] = field(default_factory=list)
    not_called: dict[str, list[str]] = field(default_factory=dict)


def sweep(functions: dict[str, Any], reference: Reference, sandbox: interpreters.Worker) -> Tally:
    """Make each call that works natively, and print the unexplained differences as they come."""
    tally = Tally(functions=len(functions))
    for name, function in functions.items():
        for call in function.get("written", []):
            if (error := reference.error(call)) not in (None, interpreters.TOO_SLOW):
                print(f"BROKEN {call} fails natively: {error}")
                tally.unexplained += 1
        cases = list(reference.cases(function))
        if not cases:
            reason = function.get("skipped", "no call works natively within the bounds")
            tally.not_called.setdefault(reason, []).append(name)
        elif all(case.rows == SMALL for case in cases):
            tally.only_small.append(name)
        for case in cases:
            _check(case, sandbox, tally)
    return tally


def _check(case: Case, sandbox: interpreters.Worker, tally: Tally) -> None:
    answer = sandbox.ask(expression=case.expression, rows=case.rows, seconds=0)
    found = {one: compare.explanation(case, one) for one in compare.differences(case, answer)}
    tally.calls += 1
    tally.explained.update({reason for reason in found.values() if reason})
    tally.unexplained += None in found.values()
    for (kind, detail), reason in found.items():
        if reason is None:
            print(f"DIFFERS {case.expression} at {case.rows} rows, {kind}: {detail}", flush=True)


def report(group: str, tally: Tally) -> None:
    """Print what was called, and name all that was not."""
    called = tally.functions - sum(map(len, tally.not_called.values()))
    print(
        f"{group}: called {called} of {tally.functions} functions, "
        f"{called - len(tally.only_small)} of them at {LARGE:,} rows too, in {tally.calls} calls. "
        f"{tally.unexplained} calls differ without an explanation."
    )
    for reason, count in tally.explained.items():
        print(f"  {count} calls differ: {reason}")
    if tally.only_small:
        print(f"  Called only at {SMALL:,} rows: {', '.join(tally.only_small)}")
    for reason, names in tally.not_called.items():
        print(f"  Not called, {reason}: {', '.join(names)}")
    sys.stdout.flush()


def main() -> int:
    """Sweep the groups that the command line names, and give the exit status."""
    parser = argparse.ArgumentParser(prog="sweep", description=__doc__)
    parser.add_argument("cellkeep", type=Path, help="the binary")
    parser.add_argument("--folder", type=Path, required=True, help="where native results are kept")
    parser.add_argument("--group", action="append", choices=GROUPS, help="by default, all")
    parser.add_argument("--only", default="", help="a regular expression for functions' names")
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    native = interpreters.native(folder)
    sandbox = interpreters.sandboxed(options.cellkeep.resolve(), folder)
    reference = Reference(native, folder)
    calls = unexplained = 0
    try:
        for group in options.group or GROUPS:
            listed = native.ask(group=group)
            if "error" in listed:
                sys.exit(f"Could not list {group}: see {folder / 'stderr.log'}.")
            chosen = {name: listed[name] for name in listed if re.search(options.only, name)}
            tally = sweep(chosen, reference, sandbox)
            report(group, tally)
            calls, unexplained = calls + tally.calls, unexplained + tally.unexplained
    finally:
        native.stop()
        sandbox.stop()
    return 0 if calls and not unexplained else 1


sys.exit(main())
