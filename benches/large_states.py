"""What a large state costs to change, to free and to compact. Linux only.

Usage: large_states.py PATH_TO_CELLKEEP FOLDER_FOR_STATE
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from checkpoints import bytes_written, run
from mcp_stdio import Server

MB = 1_000_000
ROUNDS = 7
TABLE = """import numpy as np, pandas as pd
random, rows = np.random.default_rng(1), 2_000_000
table = pd.DataFrame(random.random((rows, 20))).add_prefix("x")
table["group"] = random.integers(0, 100, rows)
table["name"] = [f"user{n}" for n in range(rows)]"""
QUESTIONS = [
    "table.shape",
    "table.head()",
    "table.x0.describe()",
    "len(table[table.x1 > 0.5])",
    "len(table[table.x2 < 0.8])",
    "table.groupby('group').x3.mean().max()",
    "table.name.str.len().max()",
    "table.sample(frac=0.3).x4.mean()",
]


class Row(NamedTuple):
    """A figure, and what it should stay under."""

    measure: str
    value: float
    target: float


class Notebook:
    """One session in a server of its own."""

    def __init__(self, cellkeep: str, folder: Path, settings: str = "") -> None:
        folder.mkdir()
        (folder / "settings.toml").write_text(settings)
        command = [cellkeep, "serve", "--config", str(folder / "settings.toml")]
        self.server = Server(command, CELLKEEP_STATE=str(folder / "state"))
        self._session = self.server.call("session_start")["session_id"]
        self.folder: Path = folder / "state/sessions" / self._session
        self.run("import numpy as np; n = 0")

    def run(self, code: str) -> float:
        """Run a cell, and give its seconds."""
        started = time.perf_counter()
        run(self.server, self._session, code)
        return time.perf_counter() - started

    def close(self) -> None:
        """End the server."""
        self.server.close()


def questions(cellkeep: str, folder: Path) -> Iterator[Row]:
    """Ask questions of a table, with temporaries as large as it is."""
    with closing(Notebook(cellkeep, folder / "questions")) as notebook:
        # A cell waits for the checkpoint of the one before, which brings the counter up to date.
        notebook.run(TABLE)
        notebook.run("n += 1")
        before = bytes_written(notebook.server)
        for code in [*QUESTIONS * 3, "n += 1"]:
            notebook.run(code)
        written = bytes_written(notebook.server) - before
    yield Row("Written by 24 cells that change no variable, MB", written / MB, 600)


def temporary(cellkeep: str, folder: Path) -> Iterator[Row]:
    """Make an array of 600 MB, and keep none of it."""
    with closing(Notebook(cellkeep, folder / "temporary")) as notebook:
        before = _private_bytes(notebook.server)
        notebook.run("np.full(75_000_000, 1.0).sum()")
        notebook.run("n += 1")
        held = _private_bytes(notebook.server) - before
    stored = sum(path.stat().st_blocks * 512 for path in notebook.folder.rglob("*"))
    yield Row("Stored after a 600 MB temporary, MB", stored / MB, 20)
    yield Row("Still in private memory after it, MB", held / MB, 20)


def portable(cellkeep: str, folder: Path) -> Iterator[Row]:
    """Time trivial cells the way that macOS and Windows find changes. The servers take turns."""
    setting = "portable_memory = true"
    with (
        closing(Notebook(cellkeep, folder / "default")) as default,
        closing(Notebook(cellkeep, folder / "empty", setting)) as empty,
        closing(Notebook(cellkeep, folder / "large", setting)) as large,
    ):
        large.run("kept = np.arange(125_000_000)")
        rounds = [[_trivial_cell(each) for each in (default, empty, large)] for _ in range(ROUNDS)]
    usual, with_none, with_a_gigabyte = map(statistics.median, zip(*rounds, strict=True))
    yield Row("A portable trivial cell with 1 GB, against none", with_a_gigabyte / with_none, 5)
    yield Row("A portable trivial cell with none, against the default", with_none / usual, 3)


def compaction(cellkeep: str, folder: Path) -> Iterator[Row]:
    """Overwrite a fifth of 600 MB at a time, so that about every third time ends in a compaction.

    Any cell waits for the checkpoint of the one before. So the longest wait after a change that led
    to a compaction is compared with the longest after one that did not.
    """
    longest: dict[bool, list[float]] = {True: [], False: []}
    with closing(Notebook(cellkeep, folder / "compaction")) as notebook:
        log = next(notebook.folder.glob("contents/interpreters/*/log"))
        notebook.run("data = np.ones((5, 15_000_000))")
        _longest_cell(notebook)
        for turn in range(18):
            file = log.stat().st_ino
            notebook.run(f"data[{turn % 5}] += 1")
            waited = _longest_cell(notebook)
            # Until an old log has been deleted, each write needs new memory for the system's cache.
            if turn >= 6:
                longest[log.stat().st_ino != file].append(waited)
    with_one, without = (statistics.median(longest[each]) for each in (True, False))
    measure = f"Longest cell at a compaction ({with_one * 1e3:.0f} ms), against without one"
    yield Row(measure, with_one / without, 1.5)


def _trivial_cell(notebook: Notebook) -> float:
    return statistics.median(notebook.run("n += 1") for _ in range(50))


def _longest_cell(notebook: Notebook) -> float:
    """Send trivial cells for longer than a compaction takes."""
    end, longest = time.perf_counter() + 4, 0.0
    while time.perf_counter() < end:
        longest = max(longest, notebook.run("n += 1"))
        time.sleep(0.01)
    return longest


def _private_bytes(server: Server) -> int:
    words = Path(f"/proc/{server.process.pid}/status").read_text().split()
    return int(words[words.index("RssAnon:") + 1]) * 1024


def main(cellkeep: str, parent: str) -> None:
    """Print a Markdown table."""
    print("| Measure | Result | Target | Met |\n|---|---|---|---|")
    for part in (questions, temporary, portable, compaction):
        # Not in /tmp, which may be in memory and would flatter the checkpoints.
        with tempfile.TemporaryDirectory(dir=parent) as folder:
            for measure, value, target in part(cellkeep, Path(folder).absolute()):
                met = "yes" if value < target else "NO"
                print(f"| {measure} | {value:.1f} | < {target:g} | {met} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
