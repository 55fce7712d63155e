"""Runs other projects' test files, first in real Node and then in the sandbox, and counts them.

Only a test that real Node passes is counted, since the others say nothing about the sandbox.
"""

import argparse
import contextlib
import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SECONDS = 60
AT_ONCE = 2


@dataclass(frozen=True)
class Outcome:
    passed: bool
    output: str


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("cellkeep", type=Path, help="the binary")
    parser.add_argument("checkout", type=Path, help="the folder that holds the tests")
    parser.add_argument("only", nargs="*", help="run only these groups, or tests that begin so")
    parser.add_argument("-v", "--verbose", action="store_true", help="show why each test failed")
    return parser


def run(command: list[str], folder: Path, **environment: str) -> Outcome:
    """Run a command, and end all that it started. It passes if its status is 0."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(SECONDS)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        output.seek(0)
        return Outcome(process.wait() == 0, output.read().decode(errors="replace"))


def run_all(runner: Callable[[str], Outcome], tests: list[str]) -> dict[str, Outcome]:
    with ThreadPoolExecutor(AT_ONCE) as pool:
        return dict(zip(tests, pool.map(runner, tests), strict=True))


def passed_natively(runner: Callable[[str], Outcome], tests: list[str], cache: Path) -> list[str]:
    """Those of the tests that real Node passes. Each verdict is kept in `cache`."""
    known: dict[str, bool] = json.loads(cache.read_text()) if cache.exists() else {}
    if new := run_all(runner, [test for test in tests if test not in known]):
        known |= {test: outcome.passed for test, outcome in new.items()}
        cache.write_text(json.dumps(known))
    return [test for test in tests if known[test]]


def report(outcomes: dict[str, Outcome], group_of: Callable[[str], str], verbose: bool) -> bool:
    """Print the failures and each group's count. Tell whether four in five passed."""
    groups: dict[str, list[bool]] = {}
    for test, outcome in outcomes.items():
        groups.setdefault(group_of(test), []).append(outcome.passed)
        if not outcome.passed:
            print("FAILED", test)
            if verbose:
                print(*(f"    {line:.200}" for line in outcome.output.splitlines()[:12]), sep="\n")
    everything = [outcome.passed for outcome in outcomes.values()]
    for group, passes in [*sorted(groups.items()), ("all", everything)]:
        print(f"{group:24} {sum(passes):5} of {len(passes):5}")
    return bool(everything) and 5 * sum(everything) >= 4 * len(everything)
