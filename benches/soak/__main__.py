"""Runs the scenarios, prints their figures, and exits with 1 if a check failed. Linux only."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

from . import files, limits, mixed, properties, sessions
from .host import WrongReply
from .trial import Trial

SCENARIOS = {
    "sessions": sessions.run,
    "mixed": mixed.run,
    "files": files.run,
    "limits": limits.run,
    "properties": properties.run,
}


def main() -> int:
    """Give the exit status."""
    parser = argparse.ArgumentParser(prog="soak", description=__doc__)
    parser.add_argument("cellkeep", type=Path, help="the binary, with its runtimes set up")
    parser.add_argument("scenario", nargs="*", help=f"of {', '.join(SCENARIOS)}; default: all")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every count")
    fresh = random.randrange(1, 10**9)
    parser.add_argument("--seed", type=int, default=fresh, help="of the random work; default: new")
    parser.add_argument("--minutes", type=float, default=20, help="the most for one scenario")
    parser.add_argument("--folder", type=Path, help="where to keep the state, up to 6 GB")
    options = parser.parse_intermixed_args()
    if unknown := set(options.scenario) - set(SCENARIOS):
        parser.error(f"there is no scenario {', '.join(sorted(unknown))}")

    print(f"--seed {options.seed}")
    failures = []
    for name in options.scenario or SCENARIOS:
        print(f"\n{name}", flush=True)
        started = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="soak-", dir=options.folder) as folder:
            deadline = started + 60 * options.minutes
            trial = Trial(options.cellkeep, Path(folder), options.scale, options.seed, deadline)
            try:
                SCENARIOS[name](trial)
            except (WrongReply, OSError, subprocess.TimeoutExpired) as error:
                traceback.print_exc()
                trial.check("runs to its end", False, str(error)[:200])
            finally:
                trial.kill_servers()
        trial.note("took", f"{time.monotonic() - started:.0f} s")
        failures += [f"{name}: {failure}" for failure in trial.failures]
    verdict = f"Failed, with --seed {options.seed}:" if failures else "Every check passed."
    print(f"\n{verdict}", *failures, sep="\n  ")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
