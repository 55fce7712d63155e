"""Lends `depot.py`, and reads what code gets from it."""

import json
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from harness import Cellkeep

DEPOT = str(Path(__file__).with_name("depot.py"))
PRELUDE = """
import asyncio, json
from cellkeep import tools, ToolError

def attempt(work):
    try:
        return work()
    except ToolError as error:
        return [error.code, str(error)]
"""


def program(allow=("*",), ask=(), **options):
    """The entry of a depot on stdio."""
    arguments = ["-S", DEPOT, json.dumps(options)]
    return {"command": sys.executable, "args": arguments, "allow": allow, "ask": ask}


def servers_file(folder, servers):
    file = folder / "servers.json"
    file.write_text(json.dumps({"mcpServers": servers}), encoding="utf-8")
    return str(file)


class Code:
    """A Python session."""

    def __init__(self, server):
        self.session = server.session()
        self.session.out(PRELUDE)

    def __call__(self, expression):
        """Its value, or the code and the message of its `ToolError`."""
        return json.loads(self.session.out(f"print(json.dumps(attempt(lambda: {expression})))"))


@contextmanager
def lending(folder, servers, *flags, env=None):
    flags = ("--servers", servers_file(folder, servers), *flags)
    server = Cellkeep(folder / "state", flags, env or {})
    try:
        yield Code(server)
    finally:
        server.stop()


def eventually(check):
    deadline = time.monotonic() + 60
    while not check():
        assert time.monotonic() < deadline
        time.sleep(0.02)
