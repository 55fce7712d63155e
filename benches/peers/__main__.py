"""Usage: python3 -m peers PATH_TO_CELLKEEP PEERS_FOLDER [--rounds N] [--only PART]"""

import argparse
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from . import measures, report
from .contestants import Contestant, line_up
from .install import install

Measure = Callable[[Contestant], dict[str, float]]

SANDBOXES = ["cellkeep", "codecalc", "jupyter", "pyeryx", "monty", "pyodide"]
PARTS: dict[str, tuple[Measure, list[str]]] = {
    "latency": (measures.latency, SANDBOXES),
    "waking": (measures.waking, ["cellkeep"]),
    "memory": (measures.memory, SANDBOXES),
    "python": (measures.python_set, ["native", "cellkeep", "pyodide", "pyeryx"]),
    "javascript": (measures.javascript_set, ["node --jitless", "cellkeep"]),
}
COMPUTE_SETS = ("python", "javascript")


def run(contestants: dict[str, Contestant], part: str, rounds: int) -> report.Results:
    """Give each figure. One contestant runs at a time, and the order turns each round."""
    measure, names = PARTS[part]
    # Computation does the same work every time, so all above its best time is the machine's noise.
    summary: Callable[[list[float]], float] = min if part in COMPUTE_SETS else statistics.median
    samples: report.Samples = {name: defaultdict(list) for name in names}
    for turn in range(1 if part == "memory" else rounds):
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            print(f"{part}, round {turn + 1}: {name}", file=sys.stderr)
            for figure, value in measure(contestants[name]).items():
                samples[name][figure].append(value)
    if part == "python":
        report.show_rounds(samples)
    return {
        name: {figure: summary(values) for figure, values in figures.items()}
        for name, figures in samples.items()
    }


def main() -> None:
    """Print Markdown tables. A wrong answer from any contestant ends the run."""
    parser = argparse.ArgumentParser(prog="peers")
    parser.add_argument("cellkeep", type=Path)
    parser.add_argument("folder", type=Path, help="where the peers are installed")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=PARTS, action="append")
    options = parser.parse_args()
    folder = options.folder.absolute()
    install(folder)
    # Not in /tmp, which may be in memory and would flatter the checkpoints.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        contestants = line_up(options.cellkeep.absolute(), folder, Path(scratch))
        results = {part: run(contestants, part, options.rounds) for part in options.only or PARTS}
    report.show(results)


main()
