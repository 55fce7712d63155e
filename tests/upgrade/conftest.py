"""Each test runs once for each line of `releases.txt`."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import mirror
import pytest
import releases
from releases import CACHE, ROOT, RUNTIMES, Installation

pytest.register_assert_rewrite("client", "host_calls", "stored", "surface")


@pytest.fixture(scope="session")
def scratch() -> Iterator[Path]:
    """A folder on the runtimes' file system, so that state folders link to them as is usual."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=CACHE) as folder:
        yield Path(folder)


@pytest.fixture(scope="session")
def variables(scratch: Path) -> Iterator[dict[str, str]]:
    with mirror.serving(scratch / "mirror") as environment:
        yield environment


@pytest.fixture(scope="session")
def today(scratch: Path) -> Installation:
    binary = os.environ.get("CELLKEEP_BIN", ROOT / "target/release/cellkeep")
    runtimes = os.environ.get("CELLKEEP_RUNTIMES", ROOT / "target/runtimes")
    installation = Installation(Path(binary).absolute(), Path(runtimes).absolute())
    installation.set_up(scratch / "unused", *RUNTIMES)
    return installation


@pytest.fixture(scope="session", params=releases.commits(), ids=lambda commit: commit[:7])
def commit(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture(scope="session")
def release(commit: str, today: Installation) -> Installation:
    try:
        return releases.install(commit, today)
    except LookupError as error:
        pytest.exit(str(error), returncode=1)
