"""Runs a project's build backend, and tells a missing compiler from any other failure."""

import json
import os
import subprocess
import sys
from pathlib import Path

from .project import BuildError, Project

_ANSWER = Path("/tmp/answer.json")
_LOG = Path("/tmp/build.log")
_COMPILER = Path("/tmp/cc")
_COMPILER_WAS_RUN = Path("/tmp/compiler-was-run")
# It fails as a compiler does, so that a project with a pure fallback goes on to build that.
_COMPILER_SCRIPT = f"""#!{sys.executable}
open("{_COMPILER_WAS_RUN}", "w").close()
raise SystemExit("There is no compiler in this sandbox.")
"""
_COMPILER_VARIABLES = ("CC", "CXX", "CPP", "FC", "LDSHARED", "LDCXXSHARED", "AR", "RUSTC", "CARGO")
_COMPILING_BACKENDS = ("maturin", "mesonpy", "scikit_build_core", "sipbuild")
_ERROR_BYTES = 900
"""With the sentence around it, this is within what the host shows of a cause."""


class NeedsCompilerError(Exception):
    """The project has native code, and no way to do without it."""


def call(project: Project, variables: dict[str, str], hook: str, *arguments: str) -> object:
    """Call a hook of PEP 517 in a new process, with `variables` added to its environment."""
    _COMPILER.write_text(_COMPILER_SCRIPT)
    _COMPILER.chmod(0o755)
    _COMPILER_WAS_RUN.unlink(missing_ok=True)
    _ANSWER.unlink(missing_ok=True)
    environment = variables | os.environ | dict.fromkeys(_COMPILER_VARIABLES, str(_COMPILER))
    environment["PYTHONPATH"] = ":".join(project.backend_path)
    command = [sys.executable, "-P", "-u", str(Path(__file__).with_name("hook.py"))]
    with _LOG.open("wb") as log:
        status = subprocess.call(
            [*command, project.backend, hook, str(_ANSWER), *arguments],
            cwd=project.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    if status == 0 and _ANSWER.exists():
        return json.loads(_ANSWER.read_text())
    if _COMPILER_WAS_RUN.exists():
        raise NeedsCompilerError
    raise BuildError(_end_of_log() or f"its build ended with status {status}, and printed nothing")


def refuse_if_compiling(project: Project) -> None:
    """Some backends exist only to compile. They are not worth fetching."""
    if project.backend.partition(".")[0] in _COMPILING_BACKENDS:
        raise NeedsCompilerError


def _end_of_log() -> str:
    with _LOG.open("rb") as log:
        start = log.seek(max(0, _LOG.stat().st_size - _ERROR_BYTES))
        text = log.read().decode(errors="replace").strip()
    return text.split("\n", 1)[-1] if start else text
