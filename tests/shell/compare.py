"""Run cases through a cellkeep binary and through the real bash, and show how they differ.

A case is `same` if its standard output and status are bash's. Otherwise it is `loud` if it says
something on standard error or in a notice, and `silent` if not. `loud?` means that bash wrote to
standard error too, so the message may not be about the difference. The status is 1 unless each
case is the same, or is marked `(refused)` and fails or says something.
"""

import argparse
import difflib
import sys
import tempfile
from collections import Counter

from cases import FOLDER, MARK, PATIENCE_S, SETUP, Outcome, areas, path_of, read_cases, run_natively

sys.path.insert(0, str(FOLDER.parents[1] / "examples"))
from mcp_stdio import Server

MAX_SHOWN_LINES = 40


def run_in_session(server: Server, script: str, timeout: int) -> Outcome:
    session = server.call("session_start", language="bash")["session_id"]
    cell = {"session_id": session, "language": "bash", "timeout": timeout}
    if not (setup := server.call("execute_code", code=SETUP, **cell))["ok"]:
        sys.exit(f"setup.sh failed: {setup}")
    reply = server.call("execute_code", code=script, **cell)
    server.call("session_stop", session_id=session)
    messages = reply.get("stderr", "")
    for field in ("notice", "error"):
        messages += f"[{field}] {reply[field]}\n" if reply.get(field) else ""
    return Outcome(reply.get("stdout", "").encode(), reply.get("exit_code"), messages)


def judge(title: str, ours: Outcome, native: Outcome) -> str:
    """Give `same`, `refused` (which both pass), `marked but same`, `loud`, `loud?` or `silent`."""
    # A reply is text, so it has U+FFFD for bytes that are not UTF-8.
    expected = native.stdout.decode(errors="replace").encode()
    if (ours.stdout, ours.status) == (expected, native.status):
        return "marked but same" if title.endswith(MARK) else "same"
    if title.endswith(MARK) and (ours.messages or ours.status != 0):
        return "refused"
    if not ours.messages:
        return "silent"
    return "loud?" if native.messages else "loud"


def show(script: str, ours: Outcome, native: Outcome) -> None:
    def lines(outcome: Outcome) -> list[str]:
        return [repr(line)[2:-1] for line in outcome.stdout.splitlines(keepends=True)]

    diff = list(difflib.unified_diff(lines(native), lines(ours), lineterm=""))[2:]
    print(script.rstrip())
    print(f"--- bash, status {native.status}\n+++ cellkeep, status {ours.status}")
    for line in diff[:MAX_SHOWN_LINES]:
        print(line[:300])
    for name, outcome in (("bash", native), ("cellkeep", ours)):
        if outcome.messages:
            print(f"{name} said: {outcome.messages[:600].rstrip()}")
    print(flush=True)


def main(state: str) -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("files", nargs="*", help="areas, or paths that end in .sh (default: all)")
    parser.add_argument("-k", default="", metavar="TEXT", help="only titles that hold this text")
    parser.add_argument("-q", action="store_true", help="name the differences, and show none")
    parser.add_argument("--timeout", type=int, default=PATIENCE_S, help="seconds for each case")
    options = parser.parse_intermixed_args()
    server = Server([options.binary, "serve"], CELLKEEP_STATE=state)
    counts: Counter[str] = Counter()
    for name in options.files or areas():
        for title, script in read_cases(path_of(name)).items():
            if options.k not in title:
                continue
            ours, native = run_in_session(server, script, options.timeout), run_natively(script)
            verdict = judge(title, ours, native)
            counts[verdict] += 1
            if verdict not in ("same", "refused"):
                print(f"==== {verdict}: {name}: {title}", flush=True)
                if not options.q:
                    show(script, ours, native)
    server.close()
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    return counts.keys() <= {"same", "refused"}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(folder) else 1)
