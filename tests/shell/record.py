"""Record what the real bash prints for each case of scripts/AREA.sh, in expected/AREA.json.

Usage: record.py [AREA...]

Needs bash 5.2, the GNU tools, gawk and whatever else the cases start. Each case runs twice, in two
folders. One that cannot serve as a test is named and left out, and the status is then 1.
"""

import json
import sys

from cases import FOLDER, Outcome, areas, path_of, read_cases, run_natively

# Well within a reply's limit, and short enough to read in a diff.
MAX_STDOUT_BYTES = 8000


def objection(first: Outcome, second: Outcome) -> str | None:
    """Say why two runs of a case make no recording, if they do not."""
    if first.status is None:
        return "it does not end"
    if (first.stdout, first.status) != (second.stdout, second.status):
        return f"it is not deterministic:\n  {first}\n  {second}"
    if len(first.stdout) > MAX_STDOUT_BYTES:
        return f"it prints more than {MAX_STDOUT_BYTES} bytes: pipe them to md5sum"
    if first.stdout.decode(errors="replace").encode() != first.stdout:
        return "it prints bytes that are not UTF-8, which a reply cannot hold: pipe them to od"
    return None


def record(area: str) -> bool:
    """Write an area's file, with a line for each case. Say whether all were recorded."""
    cases, lines = read_cases(path_of(area)), []
    for title, script in cases.items():
        outcome = run_natively(script)
        if reason := objection(outcome, run_natively(script)):
            print(f"{area}: {title}: not recorded, because {reason}", file=sys.stderr)
            continue
        if "command not found" in outcome.messages:
            print(f"{area}: {title}: warning: {outcome.messages.strip()}", file=sys.stderr)
        entry = {title: {"status": outcome.status, "stdout": outcome.stdout.decode()}}
        lines.append(json.dumps(entry, ensure_ascii=False)[1:-1])
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    (FOLDER / "expected" / f"{area}.json").write_text(text, encoding="utf-8")
    print(f"{area}: recorded {len(lines)} of {len(cases)}")
    return len(lines) == len(cases)


if __name__ == "__main__":
    complete = [record(area) for area in sys.argv[1:] or areas()]
    sys.exit(0 if all(complete) else 1)
