"""Starts the real binary, and the servers on loopback that its code is lent."""

import os
import subprocess
from contextlib import ExitStack

import pytest
from harness import BINARY, RUNTIMES, Cellkeep, shop_entry
from sites import Site
from wires import Wire


@pytest.fixture(scope="session", autouse=True)
def runtimes(tmp_path_factory):
    state = str(tmp_path_factory.mktemp("setup"))
    variables = {**os.environ, "CELLKEEP_STATE": state, "CELLKEEP_RUNTIMES": RUNTIMES}
    subprocess.run([BINARY, "setup"], env=variables, check=True)


@pytest.fixture
def start(tmp_path):
    """Starts a server with flags, a configuration and variables. All share one state folder."""
    with ExitStack() as stack:

        def start(*flags, config=None, env=None):
            if config is not None:
                (tmp_path / "cellkeep.toml").write_text(config, encoding="utf-8")
                flags = (*flags, "--config", str(tmp_path / "cellkeep.toml"))
            server = Cellkeep(tmp_path / "state", flags, env or {})
            stack.callback(server.stop)
            return server

        yield start


@pytest.fixture
def shop(start):
    """A server whose code may call every tool of `shop.py` but `erase`."""
    return start(config=shop_entry())


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def other_site():
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def api():
    """A site that the tests of one file share."""
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def wire():
    with Wire() as wire:
        yield wire


@pytest.fixture
def web(start, site):
    """A server whose code may reach `site`, and not `other_site`."""
    return start("--allow-net", site.url)
