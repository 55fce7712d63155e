import os
import subprocess

import pytest
from clients import BINARY, RUNTIMES


@pytest.fixture(scope="session", autouse=True)
def runtimes(tmp_path_factory: pytest.TempPathFactory) -> None:
    """Sets the interpreters up here, since a server that a client starts has no network."""
    state = tmp_path_factory.mktemp("state")
    variables = {**os.environ, "CELLKEEP_STATE": str(state), "CELLKEEP_RUNTIMES": str(RUNTIMES)}
    subprocess.run([BINARY, "setup"], env=variables, check=True)
