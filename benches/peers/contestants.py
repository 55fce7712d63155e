"""Every contestant is a child process behind a pipe: an MCP server, or a library in an adapter."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcp_stdio import Server
from sweep.interpreters import native_python

ADAPTERS = Path(__file__).parent / "adapters"
# As in the sandboxes, which have no screen either.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "agg"}


class Running:
    """A contestant that has been started."""

    def __init__(self, pid: int, call: Callable[..., dict[str, Any]]) -> None:
        self.pid, self._call = pid, call
        self.sessions: list[object] = []

    def open(self) -> object:
        """Start a session. It stays open, so that a later one cannot be this one recycled."""
        self.sessions.append(self._ask("session_start", language="python3")["session_id"])
        return self.sessions[-1]

    def run(self, session: object, code: str, prints: str = "", language: str = "python3") -> None:
        """Run a cell, and check what it prints."""
        cell = {"session_id": session, "language": language, "code": code, "timeout": 120}
        printed = self._ask("execute_code", **cell)["stdout"].strip()
        if printed != prints:
            raise RuntimeError(f"{code!r} printed {printed!r}, not {prints!r}")

    def _ask(self, tool: str, **arguments: object) -> dict[str, Any]:
        reply = self._call(tool, **arguments)
        if not reply["ok"]:
            raise RuntimeError(f"{tool} failed: {reply}")
        return reply


@dataclass
class Contestant:
    """How to start one."""

    command: list[str]
    environment: dict[str, str]
    folder: Path
    speaks_mcp: bool = False
    has_pandas: bool = False

    @contextmanager
    def start(self, keep_sessions: bool = False) -> Iterator[Running]:
        """Start it afresh, and end it afterwards."""
        self.folder.mkdir(exist_ok=True)
        with chdir(self.folder):
            yield from self._serve_mcp(keep_sessions) if self.speaks_mcp else self._serve_lines()

    def _serve_mcp(self, keep_sessions: bool) -> Iterator[Running]:
        server = Server(self.command, **self.environment)
        running = Running(server.process.pid, server.call)
        try:
            yield running
            for session in [] if keep_sessions else running.sessions:
                server.call("session_stop", session_id=session)
        finally:
            server.close()

    def _serve_lines(self) -> Iterator[Running]:
        pipe, environment = subprocess.PIPE, os.environ | self.environment
        with subprocess.Popen(self.command, stdin=pipe, stdout=pipe, env=environment) as child:

            def call(_tool: str, **arguments: object) -> dict[str, Any]:
                assert child.stdin and child.stdout
                child.stdin.write(json.dumps(arguments).encode() + b"\n")
                child.stdin.flush()
                return {"ok": True, **json.loads(child.stdout.readline())}

            yield Running(child.pid, call)


def line_up(cellkeep: Path, peers: Path, scratch: Path) -> dict[str, Contestant]:
    """All contestants by name. Each keeps its files under `scratch`."""

    def python(venv: str, *arguments: str, mcp: bool = False) -> Contestant:
        scripts, home = peers / venv / "bin", scratch / venv
        path = f"{scripts}{os.pathsep}{os.environ['PATH']}"
        environment = ONE_THREAD | {"HOME": str(home), "PATH": path}
        command = [str(scripts / "python"), *arguments]
        return Contestant(command, environment, home, mcp, venv in ("codecalc", "jupyter"))

    def node(*arguments: str) -> Contestant:
        return Contestant(["node", *arguments], {}, scratch / "node")

    # These would make OpenBLAS pass over the best code for this processor.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    libraries, engines = str(ADAPTERS / "libraries.py"), str(ADAPTERS / "engines.mjs")
    state = {"CELLKEEP_STATE": str(scratch / "state")}
    pyodide = peers / "pyodide/node_modules/pyodide/pyodide.mjs"
    native = [native_python(peers), libraries, "native"]
    return {
        "cellkeep": Contestant([str(cellkeep), "serve"], state, scratch / "cellkeep", True, True),
        "codecalc": python("codecalc", "-m", "codecalc", mcp=True),
        "jupyter": python("jupyter", libraries, "jupyter"),
        "pyeryx": python("pyeryx", libraries, "pyeryx"),
        "monty": python("monty", libraries, "monty"),
        "native": Contestant(native, ONE_THREAD, scratch / "native", has_pandas=True),
        "pyodide": node(engines, str(pyodide)),
        "node --jitless": node("--jitless", "--no-expose-wasm", engines),
    }
