"""What the history adds to a warm cell.

Usage: history.py PATH_TO_CELLKEEP

Cells are sent back to back over stdio, so what follows one reply counts towards the next. Two
servers take turns, in short rounds, so that noise on the machine falls on both alike.
"""

import statistics
import sys
import tempfile
import time

from mcp_stdio import Server

ROUNDS, CELLS = 100, 40
CODE = {"No output": "n += 1", "A value": "n + 1", "10 kB printed": "print('x' * 10_000)"}


def measure(server: Server, code: str) -> float:
    """Give the mean seconds of a cell."""
    started = time.perf_counter()
    for _ in range(CELLS):
        if not (reply := server.call("execute_code", language="python3", code=code))["ok"]:
            sys.exit(f"unexpected reply: {reply}")
    return (time.perf_counter() - started) / CELLS


def main(cellkeep: str, state: str) -> None:
    """Print a Markdown table."""
    command = [cellkeep, "serve", "--remember"]
    without = Server([*command, "--limit", "history_mb=0"], CELLKEEP_STATE=state)
    keeping = Server(command, CELLKEEP_STATE=state)
    for server in (without, keeping):
        measure(server, "n = 0")
    print("| Warm cell | No history, ms | With history, ms | Ratio |\n|---|---|---|---|")
    for name, code in CODE.items():
        rounds = [(measure(without, code), measure(keeping, code)) for _ in range(ROUNDS)]
        before, after = (statistics.median(times) for times in zip(*rounds, strict=True))
        ratio = statistics.median(kept / plain for plain, kept in rounds)
        print(f"| {name} | {before * 1e3:.2f} | {after * 1e3:.2f} | {ratio:.2f} |")
    without.close()
    keeping.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], folder)
