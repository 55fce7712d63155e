"""Prints the figures, and how they stand against the project's targets."""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from .measures import EXTRA, PANDAS, SESSION, SPAWN, WARM
from .workloads import INTEREST, INVOICE, PRODUCT, PURE_PYTHON, SOLVE, SORT, SVD

Results = dict[str, dict[str, float]]
"""Each contestant's figures, by name."""
Samples = dict[str, dict[str, list[float]]]
"""The same, with a value for each round."""

PURE = "Pure Python, geometric mean"
# A figure, the peer that it is compared with (or else the best), and the ratio to stay under.
TARGETS = [
    (SPAWN, None, 1 / 2),
    (SESSION, "monty", 1 / 2),
    (WARM, "monty", 1.0),
    (PANDAS, "codecalc", 1 / 20),
    (EXTRA, None, 1.0),
    (PURE, "native", 2.0),
    (PURE, "pyodide", 1.0),
    (PRODUCT, "native", 1.5),
    (SOLVE, "native", 2.5),
    (SVD, "native", 2.5),
    (SORT, "native", 5.0),
    (INVOICE, "native", 5.0),
    (INTEREST, "native", 5.0),
]


def show(parts: dict[str, Results]) -> None:
    """Print a table of sessions, one for each compute set, and the targets."""
    sessions: Results = {}
    for part in ("latency", "waking", "memory"):
        for name, figures in parts.get(part, {}).items():
            sessions.setdefault(name, {}).update(figures)
    python = parts.get("python", {})
    for figures in python.values():
        figures[PURE] = geometric_mean(figures[task] for task in PURE_PYTHON)
    _figures(sessions, against_first=False)
    _figures(python, against_first=True)
    _figures(parts.get("javascript", {}), against_first=True)
    _table(
        ["Measure", "Peer", "Ratio", "Target", "Met"], [*_verdicts(sessions), *_verdicts(python)]
    )


def show_rounds(samples: Samples) -> None:
    """Print how pure Python stood against Pyodide in each round, and not only at its best."""
    ours, theirs = (
        map(geometric_mean, zip(*(samples[name][task] for task in PURE_PYTHON), strict=True))
        for name in ("cellkeep", "pyodide")
    )
    ratios = [f"{one / other:.2f}" for one, other in zip(ours, theirs, strict=True)]
    print(f"Pure Python against Pyodide, by round: {', '.join(ratios)}\n")


def _figures(results: Results, against_first: bool) -> None:
    def row(figure: str) -> Iterator[str]:
        yield figure
        for number, figures in enumerate(results.values()):
            if figure not in figures:
                yield ""
            elif against_first and number > 0:
                yield f"{figures[figure] / first[figure]:.2f}×"
            else:
                yield _number(figures[figure]) + (" ms" if against_first else "")

    first = next(iter(results.values()), {})
    _table(["", *results], [list(row(figure)) for figure in first])


def _verdicts(results: Results) -> Iterator[list[str]]:
    for figure, peer, target in TARGETS:
        peers = {name: figures[figure] for name, figures in results.items() if figure in figures}
        if (ours := peers.pop("cellkeep", None)) is not None:
            name = peer or min(peers, key=lambda name: peers[name])
            ratio = ours / peers[name]
            label = figure.removesuffix(", ms").removesuffix(", MiB")
            yield [label, name, f"{ratio:.3f}", f"< {target:g}", "yes" if ratio < target else "NO"]


def _number(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def _table(heads: list[str], rows: Sequence[Sequence[str]]) -> None:
    if rows:
        print(f"| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
        print(*(f"| {' | '.join(row)} |" for row in rows), "", sep="\n")
