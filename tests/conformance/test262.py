"""Runs the tests of `Intl` in test262, unchanged, each as one script after its harness files.

The checkout is github.com/tc39/test262 at commit be13516f. It needs `harness` and `test/intl402`.
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import running

# A test is left out if its source matches one of these.
LEFT_OUT = {
    "what Node 20 lacks: Temporal or Intl.DurationFormat": re.compile(
        r"^features:[^:]*(Temporal|Intl\.DurationFormat)", re.MULTILINE
    ),
    "a second realm": re.compile(r"\$262\.createRealm"),
}


def script_of(checkout: Path, test: str) -> str:
    """A program that runs the test in the global scope, as test262 asks."""
    source = (checkout / "test/intl402" / test).read_text("utf-8")
    listed = re.search(r"^includes:(\s*\[[^]]*\]|(\s+- \S+)+)", source, re.MULTILINE)
    includes = ["assert.js", "sta.js", *re.findall(r"[\w-]+\.js", listed[0] if listed else "")]
    harness = [(checkout / "harness" / name).read_text("utf-8") for name in includes]
    mode = '"use strict";' if re.search(r"^flags:.*onlyStrict", source, re.MULTILINE) else ""
    whole = json.dumps("\n".join([mode, *harness, source]))
    return f"try {{ (0, eval)({whole}); }} catch (e) {{ console.log(`${{e}}`); process.exit(1); }}"


def run_with(command: list[str], checkout: Path, test: str) -> running.Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "test.js").write_text(script_of(checkout, test), "utf-8")
        return running.run([*command, "test.js"], Path(scratch), TZ="UTC", LC_ALL="en_US.UTF-8")


def group_of(test: str) -> str:
    return test.partition("/")[0] if "/" in test else "Intl"


def chosen(checkout: Path, only: list[str]) -> list[str]:
    tests, left_out, root = [], Counter[str](), checkout / "test/intl402"
    for path in sorted(root.rglob("*.js")):
        test = path.relative_to(root).as_posix()
        if not only or test.startswith(tuple(only)):
            source = path.read_text("utf-8")
            causes = [cause for cause, pattern in LEFT_OUT.items() if pattern.search(source)]
            if causes:
                left_out[causes[0]] += 1
            else:
                tests.append(test)
    for cause, count in left_out.items():
        print(f"{count} left out, which need {cause}")
    return tests


def main() -> int:
    parser = running.arguments(__doc__)
    parser.add_argument("--sample", type=int, help="run only this many, chosen at random")
    parser.add_argument("--seed", type=int, default=0, help="for the choice of the sample")
    given = parser.parse_args()
    cellkeep, checkout = given.cellkeep.resolve(), given.checkout.resolve()
    tests = chosen(checkout, given.only)
    in_node = partial(run_with, ["node"], checkout)
    counted = running.passed_natively(in_node, tests, checkout / "native.json")
    print(f"{len(tests) - len(counted)} left out, which real Node fails")
    if given.sample is not None and given.sample < len(counted):
        counted = sorted(random.Random(given.seed).sample(counted, given.sample))
    outcomes = running.run_all(partial(run_with, [str(cellkeep), "run"], checkout), counted)
    return 0 if running.report(outcomes, group_of, given.verbose) else 1


if __name__ == "__main__":
    sys.exit(main())
