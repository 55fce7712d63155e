"""Files of shell cases, and what the real bash does with them.

A case begins with the line `#### its title`. A title that ends in `(refused)` marks a known
difference from bash, which must be loud.
"""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
SETUP = (FOLDER / "setup.sh").read_text(encoding="utf-8")
MARK = "(refused)"
PATIENCE_S = 120


@dataclass(frozen=True)
class Outcome:
    """How a script ended. `messages` has its standard error, and the reply's notice if any."""

    stdout: bytes
    status: int | None
    messages: str


def path_of(name: str) -> Path:
    """Give the file of an area, such as `text`. A path that ends in `.sh` stands for itself."""
    return Path(name) if name.endswith(".sh") else FOLDER / "scripts" / f"{name}.sh"


def areas() -> list[str]:
    return sorted(path.stem for path in (FOLDER / "scripts").glob("*.sh"))


def read_cases(path: Path) -> dict[str, str]:
    """Give each script by its title. What comes before the first title is a comment."""
    parts = re.split(r"^#### (.*)\n", path.read_bytes().decode(), flags=re.MULTILINE)
    cases: dict[str, str] = {}
    for title, script in zip(parts[1::2], parts[2::2], strict=True):
        if title in cases:
            sys.exit(f"{path} has two cases with the title {title!r}")
        cases[title] = script
    return cases


def run_natively(script: str) -> Outcome:
    """Run a script under the real bash, in a new folder that has the files of `setup.sh`."""
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        for folder in ("bin", "home", "work"):
            (top / folder).mkdir()
        programs = {
            "awk": shutil.which("gawk") or sys.exit("gawk is not installed"),
            "node": shutil.which("node") or sys.exit("node is not installed"),
            "python": sys.executable,
            "python3": sys.executable,
        }
        for command, program in programs.items():
            (top / "bin" / command).symlink_to(program)
        if (setup := _bash(SETUP, top)).status != 0:
            sys.exit(f"setup.sh failed: {setup.messages}")
        return _bash(script, top)


def _bash(script: str, top: Path) -> Outcome:
    environment = {
        "HOME": str(top / "home"),
        "LANG": "C.UTF-8",
        "PATH": f"{top / 'bin'}:/usr/bin:/bin",
        "TZ": "UTC",
    }
    with subprocess.Popen(
        ["bash", "-c", script],
        cwd=top / "work",
        env=environment,
        umask=0o022,
        start_new_session=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as bash:
        try:
            stdout, stderr = bash.communicate(b"", timeout=PATIENCE_S)
        except subprocess.TimeoutExpired:
            return Outcome(b"", None, "the script did not end")
        finally:
            # The script's background jobs are in its process group, and must not outlive it.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(bash.pid, signal.SIGKILL)
    status = bash.returncode if bash.returncode >= 0 else 128 - bash.returncode
    return Outcome(stdout, status, stderr.decode(errors="replace"))
