"""The least that an MCP host does: start a server and call its tools, one at a time."""

import json
import os
import subprocess
from typing import Any


class Server:
    """A server on standard input and output."""

    def __init__(self, command: list[str], **environment: str) -> None:
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | environment
        )
        self._last_id = 0
        client = {"name": "example", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.greeting = self._request("initialize", hello)
        self._send({"method": "notifications/initialized"})

    def call(self, tool: str, **arguments: object) -> dict[str, Any]:
        """Give the tool's reply, with its base64 images under `images`."""
        result = self._request("tools/call", {"name": tool, "arguments": arguments})
        images = [block["data"] for block in result["content"] if block["type"] == "image"]
        return {**json.loads(result["content"][0]["text"]), "images": images}

    def close(self) -> None:
        """Leave as a host does: close the server's input, and wait for it."""
        self.process.communicate()

    def kill(self) -> None:
        """End the server with no warning."""
        self.process.kill()
        self.process.communicate()

    def _send(self, message: dict[str, object]) -> None:
        assert self.process.stdin is not None
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def _request(self, method: str, params: object) -> Any:
        assert self.process.stdout is not None
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        for line in self.process.stdout:
            message = json.loads(line)
            if "error" in message:
                raise RuntimeError(message["error"]["message"])
            if message.get("id") == self._last_id:
                return message["result"]
        raise ConnectionError("the server has exited")
