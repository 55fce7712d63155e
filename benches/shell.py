"""The shell and its commands, beside the native ones. Linux only, with bash 5 and gawk.

Usage: shell.py PATH_TO_CELLKEEP

Both sides run the same script, which times itself, and must print the same. They take turns, in
rounds, so that noise on the machine falls on both alike. Each figure is a median.
"""

import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mcp_stdio import Server

ROUNDS, STARTS = 5, 50
FILE_BYTES, STREAM_BYTES = 50_000_000, 200_000_000
# Each command, with the most milliseconds that it should take. `cat` is not a builtin of the shell.
START_TARGETS = {"cat /dev/null": 3, "python -c pass": 10}
FILTERS = (
    "wc -l",
    "wc",
    "grep -c ERROR",
    "grep -E 'user[0-9]+7 .*/cart'",
    "sort",
    "sort -k5,5n",
    "sed 's/user/member/g'",
    "sed -E 's/^([0-9]+) ([A-Z]+)/\\2 \\1/'",
    "gawk '{ sum += $5 } END { print sum }'",
    "gawk '{ n[$3]++ } END { for (user in n) if (n[user] > most) most = n[user]; print most }'",
)
RATIO_TARGET, GROWTH_TARGET_MB = 8, 100
STREAM = f"yes 'a line of some length' | head -c {STREAM_BYTES} | tr a-z A-Z | sed s/LINE/ROW/ | wc"

# Runs a script, and gives what it printed.
Shell = Callable[[str], str]


def write_log(path: Path) -> None:
    """Write the same lines each time: a time, a level, a user, a page and a duration."""
    chance = random.Random(0)
    levels, pages = ("INFO", "INFO", "WARN", "ERROR"), ("home", "cart", "search", "account")
    with path.open("w") as file:
        written = 0
        while written < FILE_BYTES:
            written += file.write(
                f"{chance.randrange(10**9, 2 * 10**9)} {chance.choice(levels)} "
                f"user{chance.randrange(5000)} /shop/{chance.choice(pages)}/"
                f"{chance.getrandbits(64):x} {chance.randrange(2000)}\n"
            )


def run_natively(folder: Path, script: str) -> str:
    # `python` is this interpreter, since the one on the PATH may be a slow wrapper, or absent.
    script = f"hash -p {shlex.quote(sys.executable)} python; {script}"
    environment = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "DATA": str(folder / "data")}
    return subprocess.check_output(["bash", "-c", script], cwd=folder, env=environment, text=True)


def run_in_session(server: Server, session: str, script: str) -> str:
    code = f"DATA=/data; {script}"
    reply = server.call("execute_code", session_id=session, language="bash", code=code, timeout=600)
    if not reply["ok"] or reply["stderr"]:
        sys.exit(f"unexpected reply to {script}: {reply}")
    return str(reply["stdout"])


def start(cellkeep: str, folder: Path) -> tuple[Server, Shell]:
    command = [cellkeep, "serve", "--mount", f"{folder / 'data'}:/data"]
    server = Server(command, CELLKEEP_STATE=str(folder / "state"))
    session = server.call("session_start", language="bash")["session_id"]
    return server, partial(run_in_session, server, session)


def measure(shell: Shell, command: str) -> tuple[float, str]:
    """Give a command's seconds, and the digest of its output."""
    # The output goes to a file because GNU grep stops early when it writes to /dev/null.
    timed = f"began=$EPOCHREALTIME; {command} > out || exit; echo $began $EPOCHREALTIME"
    began, ended, digest, _ = shell(f"{timed}; md5sum out; rm out").split()
    return float(ended) - float(began), digest


def compare(ours: Shell, native: Shell, command: str) -> tuple[float, float]:
    """Give the median seconds of each side."""
    rounds = [(measure(ours, command), measure(native, command)) for _ in range(ROUNDS)]
    if len({digest for pair in rounds for _, digest in pair}) != 1:
        sys.exit(f"the output of {command} is not the native one")
    return (
        statistics.median(seconds for (seconds, _), _ in rounds),
        statistics.median(seconds for _, (seconds, _) in rounds),
    )


def memory_mb(server: Server, field: str) -> float:
    words = Path(f"/proc/{server.process.pid}/status").read_text().split()
    return int(words[words.index(f"{field}:") + 1]) * 1024 / 1e6


def peak_growth_mb(cellkeep: str, folder: Path, expected: str) -> float:
    """Run the stream in a new server, which has no freed memory from other work to reuse."""
    server, shell = start(cellkeep, folder)
    shell("true")
    # This sets the peak back to the present size.
    Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")
    before = memory_mb(server, "VmRSS")
    if shell(STREAM) != expected:
        sys.exit(f"the output of {STREAM} is not the native one")
    growth = memory_mb(server, "VmHWM") - before
    server.close()
    return growth


def main(cellkeep: str, folder: Path) -> None:
    """Print Markdown tables."""
    (folder / "data").mkdir()
    write_log(folder / "data/log")
    native = partial(run_natively, folder)
    server, ours = start(cellkeep, folder)

    print("| To start | cellkeep, ms | Native, ms | Target, ms |\n|---|---|---|---|")
    for command, target in START_TARGETS.items():
        loop = f"for _ in {{1..{STARTS}}}; do {command} || exit; done"
        here, there = (seconds / STARTS * 1e3 for seconds in compare(ours, native, loop))
        print(f"| `{command}` | {here:.2f} | {there:.2f} | {target} |", flush=True)

    print(f"\n| On {FILE_BYTES / 1e6:.0f} MB | cellkeep, s | Native, s | Ratio | Target |")
    print("|---|---|---|---|---|")
    for command in FILTERS:
        here, there = compare(ours, native, f'{command} < "$DATA/log"')
        figures = f"{here:.3f} | {there:.3f} | {here / there:.1f} | {RATIO_TARGET}"
        print(f"| `{command}` | {figures} |", flush=True)
    server.close()

    expected = native(STREAM)
    growth = statistics.median(peak_growth_mb(cellkeep, folder, expected) for _ in range(ROUNDS))
    print("\n| Stream | Growth of the server's peak memory, MB | Target, MB |\n|---|---|---|")
    stream = f"{STREAM_BYTES / 1e6:.0f} MB through `tr`, `sed` and `wc`"
    print(f"| {stream} | {growth:.0f} | {GROWTH_TARGET_MB} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(sys.argv[1], Path(name))
