"""Servers for the tests that use other people's MCP clients."""

import os
import re
import secrets
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from mcp import StdioServerParameters

TARGET = Path(__file__).parents[2] / "target"
BINARY = os.environ.get("CELLKEEP_BIN", str(TARGET / "release" / "cellkeep"))
RUNTIMES = os.environ.get("CELLKEEP_RUNTIMES", str(TARGET / "runtimes"))


@dataclass
class Endpoint:
    url: str
    token: str


@pytest.fixture(scope="session")
def environment():
    with tempfile.TemporaryDirectory() as state:
        variables = {**os.environ, "CELLKEEP_STATE": state, "CELLKEEP_RUNTIMES": RUNTIMES}
        subprocess.run([BINARY, "setup"], env=variables, check=True)
        yield variables


@pytest.fixture(scope="session")
def stdio(environment):
    return StdioServerParameters(command=BINARY, args=["serve"], env=environment)


@pytest.fixture(scope="session")
def http(environment):
    token = secrets.token_hex(16)
    command = [BINARY, "serve", "--http", "127.0.0.1:0"]
    variables = {**environment, "CELLKEEP_TOKEN": token}
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as server:
        yield Endpoint(re.search(r"http://\S+", server.stderr.readline())[0], token)
        server.terminate()
        assert server.wait(60) == 0
