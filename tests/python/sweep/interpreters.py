"""Starts the worker in native CPython or in the sandbox, and bounds the time of each request."""

import json
import os
import queue
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO, Any

TESTS = Path(__file__).resolve().parent.parent
REQUIREMENTS = TESTS / "requirements.txt"
TOO_SLOW = "too slow"

_DEADLINE_SECONDS = 120
_ENVIRONMENT = {
    "TZ": "UTC",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # numpy's vector code for x86-64 sorts ties into another order than its portable code does.
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
}
_START = "import sys; sys.path.insert(0, {!r}); import sweep.worker"


class Worker:
    """A process that answers requests, and is started again if it dies or overruns."""

    def __init__(self, command: list[str], folder: Path) -> None:
        self._command = command
        self._folder = folder
        self._process: subprocess.Popen[str] | None = None
        self._answers: queue.Queue[Any] = queue.Queue()

    def ask(self, **request: object) -> dict[str, Any]:
        """The answer, which holds `error` if there was none."""
        process = self._process or self._start()
        assert process.stdin
        print(json.dumps(request), file=process.stdin, flush=True)
        try:
            answer = self._answers.get(timeout=_DEADLINE_SECONDS)
        except queue.Empty:
            self.stop()
            return {"error": TOO_SLOW}
        if answer is None:
            self.stop()
        return {"error": "the interpreter crashed"} if answer is None else answer

    def stop(self) -> None:
        """End the process, if there is one."""
        if self._process:
            self._process.terminate()
            self._process.wait()
            self._process = None

    def _start(self) -> subprocess.Popen[str]:
        with (self._folder / "stderr.log").open("a") as log:
            self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self._folder,
                env=os.environ | _ENVIRONMENT | {"CELLKEEP_STATE": str(self._folder / "state")},
                text=True,
                errors="replace",
            )
        self._answers = queue.Queue()
        reading = (self._process.stdout, self._answers)
        threading.Thread(target=_read_answers, args=reading, daemon=True).start()
        return self._process


def _read_answers(output: IO[str], answers: queue.Queue[Any]) -> None:
    for line in output:
        if line.startswith("answer "):
            answers.put(json.loads(line.removeprefix("answer ")))
    answers.put(None)


def sandboxed(cellkeep: Path, folder: Path) -> Worker:
    """A worker in the real binary."""
    mount = f"{TESTS}:/tests"
    return Worker([str(cellkeep), "run", "--mount", mount, "-c", _START.format("/tests")], folder)


def native(folder: Path) -> Worker:
    """A worker in CPython 3.15."""
    return Worker([native_python(folder), "-B", "-c", _START.format(str(TESTS))], folder)


def native_python(folder: Path) -> str:
    """CPython 3.15: that of `NATIVE_PYTHON`, or one that is installed in `folder`."""
    python = os.environ.get("NATIVE_PYTHON") or _install(folder / "cpython")
    if subprocess.call([python, "-c", "import sys; sys.exit(sys.version_info[:2] != (3, 15))"]):
        sys.exit(f"{python} is not CPython 3.15.")
    return python


def _install(prefix: Path) -> str:
    python, installed = prefix / "bin/python", prefix / REQUIREMENTS.name
    if not python.exists():
        if not shutil.which("micromamba"):
            sys.exit(
                "Install micromamba, or set NATIVE_PYTHON to a CPython 3.15 that has the packages "
                f"of {REQUIREMENTS}."
            )
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(prefix)]
        subprocess.check_call([*create, "--channel", "conda-forge", "python=3.15", "pip"])
    if not installed.exists() or installed.read_bytes() != REQUIREMENTS.read_bytes():
        pip = [str(python), "-m", "pip", "install", "--quiet", "--only-binary", ":all:"]
        subprocess.check_call([*pip, "--requirement", str(REQUIREMENTS)])
        shutil.copyfile(REQUIREMENTS, installed)
    return str(python)
