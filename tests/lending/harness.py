"""The real binary, as a host drives it."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from mcp_stdio import Server

TARGET = Path(__file__).parents[2] / "target"
BINARY = os.environ.get("CELLKEEP_BIN", str(TARGET / "release" / "cellkeep"))
RUNTIMES = os.environ.get("CELLKEEP_RUNTIMES", str(TARGET / "runtimes"))
SHOP = [sys.executable, str(Path(__file__).with_name("shop.py"))]
SHOP_TOOLS = ["orders", "echo", "greet", "picture", "get-sum", "slow", "broken", "events"]


def shop_entry(**keys):
    """The configuration that lends `shop.py`."""
    keys = {"command": SHOP[0], "args": SHOP[1:], "allow": SHOP_TOOLS, **keys}
    return "[servers.shop]\n" + "".join(f"{key} = {json.dumps(keys[key])}\n" for key in keys)


class Cellkeep(Server):
    def __init__(self, state, flags, env):
        self.state = state
        variables = {"CELLKEEP_STATE": str(state), "CELLKEEP_RUNTIMES": RUNTIMES, **env}
        super().__init__([BINARY, "serve", *flags], **variables)

    def session(self, language="python3"):
        return Session(self, self.call("session_start")["session_id"], language)

    def stop(self):
        if self.process.returncode is None:
            self.close()


@dataclass
class Session:
    server: Cellkeep
    id: str
    language: str

    def on(self, server):
        return Session(server, self.id, self.language)

    def run(self, code, **options):
        arguments = {"language": self.language, "session_id": self.id, "code": code, **options}
        return self.server.call("execute_code", **arguments)

    def out(self, code, **options):
        """What a cell prints. It must succeed."""
        reply = self.run(code, **options)
        assert reply["ok"], reply
        return reply["stdout"].strip()

    def error(self, code, **options):
        """What a cell prints as errors. It must fail."""
        reply = self.run(code, **options)
        assert reply["verdict"] == "RTE", reply
        return reply["stderr"]
