"""Uses one installation on one state folder, as a host or a person would."""

import json
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from releases import Installation

Json = dict[str, Any]

# How long anything is waited for, in seconds. It must allow for compiling an old Python.
PATIENCE = 1200


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)


@dataclass(frozen=True)
class Cellkeep:
    """The command, with its folders and the rest of its environment."""

    installation: Installation
    state: Path
    variables: dict[str, str]

    def start(self, *arguments: str, **options: Any) -> subprocess.Popen[str]:
        state, runtimes = str(self.state), str(self.installation.runtimes)
        return subprocess.Popen(
            [self.installation.binary, *arguments],
            env=self.variables | {"CELLKEEP_STATE": state, "CELLKEEP_RUNTIMES": runtimes},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )

    def output(self, *arguments: str) -> str:
        """The standard output of a command that must succeed."""
        process = self.start(*arguments)
        output = process.communicate(timeout=PATIENCE)[0]
        assert process.returncode == 0, (arguments, output)
        return output

    def complaint(self, *arguments: str) -> str:
        """The standard error of a command that must fail."""
        process = self.start(*arguments, stderr=subprocess.PIPE)
        complaint = process.communicate(timeout=PATIENCE)[1]
        assert process.returncode != 0, arguments
        return complaint

    def serve(self, *flags: str) -> "Server":
        return Server(self.start("serve", "--allow-install", *flags))


class Server:
    """A server on standard input and output. It is closed at the end of a `with` block."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process, self._last_id = process, 0
        client = {"name": "upgrade-tests", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.greeting = self.request("initialize", hello)
        self._write({"method": "notifications/initialized"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.process.communicate(timeout=PATIENCE)
        finally:
            self.process.kill()

    def send(self, method: str, params: Json) -> None:
        """Make a request, and do not wait for its answer."""
        self._last_id += 1
        self._write({"id": self._last_id, "method": method, "params": params})

    def request(self, method: str, params: Json) -> Json:
        assert self.process.stdout is not None
        self.send(method, params)
        watchdog = threading.Timer(PATIENCE, self.process.kill)
        watchdog.start()
        try:
            for message in map(json.loads, self.process.stdout):
                if message.get("id") == self._last_id:
                    assert "result" in message, message
                    return dict(message["result"])
        finally:
            watchdog.cancel()
        raise ConnectionError(f"the server gave no answer to {method} {params}")

    def attempt(self, tool: str, meta: Json | None = None, **arguments: object) -> Json:
        """A tool's reply, with its base64 images under `images`. Waits out a compile."""
        params = {"name": tool, "arguments": arguments, "_meta": meta or {}}
        deadline = time.monotonic() + PATIENCE
        while True:
            result = self.request("tools/call", params)
            reply: Json = result["structuredContent"]
            if "still being set up" not in reply.get("error", "") or time.monotonic() > deadline:
                images = [block["data"] for block in result["content"] if block["type"] == "image"]
                return reply | {"images": images}

    def call(self, tool: str, meta: Json | None = None, **arguments: object) -> Json:
        """The reply to a call that must succeed."""
        reply = self.attempt(tool, meta, **arguments)
        assert reply["ok"], f"{tool}: {json.dumps(reply, indent=2)}"
        return reply

    def session(self, language: str) -> "Session":
        return Session(self, language, self.call("session_start", language=language)["session_id"])

    def _write(self, message: Json) -> None:
        assert self.process.stdin is not None
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        self.process.stdin.flush()


@dataclass(frozen=True)
class Session:
    server: Server
    language: str
    id: str

    def call(self, tool: str, **arguments: Any) -> Json:
        return self.server.call(tool, session_id=self.id, **arguments)

    def run(self, code: str, **arguments: Any) -> Json:
        """The reply to a cell, however it ended."""
        cell = {"session_id": self.id, "language": self.language, "code": code}
        return self.server.attempt("execute_code", None, **cell, **arguments)

    def out(self, code: str) -> str:
        """What a cell that must succeed prints."""
        return str(self.call("execute_code", language=self.language, code=code)["stdout"]).strip()

    def sibling(self, tool: str, **arguments: Any) -> "Session":
        """The new session that `tool` makes from this one."""
        return Session(self.server, self.language, self.call(tool, **arguments)["session_id"])
