"""What a checkpoint costs with a large state, as a ratio to none. Linux only.

Usage: checkpoints.py PATH_TO_CELLKEEP

Cells are sent back to back over stdio, so each waits for the checkpoint of the one before. The
sessions take turns, in rounds, so that noise on the machine falls on all alike.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from mcp_stdio import Server

ROUNDS, CELLS = 7, 200
STATES = {
    "none": "",
    "a 400 MB array": "import numpy as np; data = np.arange(50_000_000.0)",
    "the same, read through": "import numpy as np; data = np.arange(50_000_000.0); data.sum()",
    "400 MB of objects": "data = [str(n) * 16 for n in range(2_700_000)]",
}


def bytes_written(server: Server) -> int:
    """Count all that the server has passed to `write`: checkpoints, compactions and replies."""
    counters = Path(f"/proc/{server.process.pid}/io").read_text().split()
    return int(counters[counters.index("wchar:") + 1])


def run(server: Server, session: str, code: str) -> None:
    """Run a cell that must succeed."""
    reply = server.call("execute_code", session_id=session, language="python3", code=code)
    if not reply["ok"]:
        sys.exit(f"unexpected reply: {reply}")


def measure(server: Server, session: str) -> tuple[float, float]:
    """Give the mean seconds and bytes of a trivial cell."""
    run(server, session, "n = 0")
    started, written = time.perf_counter(), bytes_written(server)
    for _ in range(CELLS):
        run(server, session, "n += 1")
    return (time.perf_counter() - started) / CELLS, (bytes_written(server) - written) / CELLS


def main(cellkeep: str, state: str) -> None:
    """Print a Markdown table."""
    server = Server([cellkeep, "serve"], CELLKEEP_STATE=state)
    sessions = {name: server.call("session_start")["session_id"] for name in STATES}
    for name, code in STATES.items():
        # A statement at a time, so that what is read has already been stored and mapped.
        for statement in code.split("; "):
            run(server, sessions[name], statement)
    rounds = [{name: measure(server, sessions[name]) for name in STATES} for _ in range(ROUNDS)]
    server.close()
    seconds = {name: statistics.median(each[name][0] for each in rounds) for name in STATES}
    print(
        "| Live state | Trivial cell, ms | Ratio to none | Written a cell, kB |\n|---|---|---|---|"
    )
    for name, taken in seconds.items():
        written = statistics.mean(each[name][1] for each in rounds)
        print(
            f"| {name} | {taken * 1e3:.2f} | {taken / seconds['none']:.1f} | {written / 1e3:.0f} |"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], folder)
