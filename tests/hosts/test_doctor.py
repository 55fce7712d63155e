"""The entries that `cellkeep doctor` prints, in the real hosts."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from subprocess import PIPE

import pytest
from clients import BINARY, RUNTIMES, codex, converse, gemini_cli
from isolated import Launch
from scripted_model import after_searches, cell


@pytest.mark.parametrize(
    ("host", "client"), [("Codex", codex), ("Gemini CLI", gemini_cli)], ids=["codex", "gemini-cli"]
)
def test_the_server_of_an_entry_uses_the_folders_of_the_shell(
    host: str, client: Callable[[Path, str], Launch], tmp_path: Path
) -> None:
    shell = {
        "HOME": str(tmp_path / "home"),
        "XDG_DATA_HOME": str(tmp_path / "data"),
        "CELLKEEP_RUNTIMES": str(RUNTIMES),
    }

    def cellkeep(*arguments: str) -> str:
        # Doctor prints the entries even when one of its checks fails.
        command = [str(BINARY), *arguments]
        return subprocess.run(command, env=shell, stdout=PIPE, text=True, check=False).stdout

    hosts = json.loads(cellkeep("doctor", "--json"))["hosts"]
    [entry] = [each["text"] for each in hosts if each["name"] == host]
    script = {"define": cell("x = 6")}
    if host == "Codex":
        script = after_searches(script)
    chat = converse(lambda folder: client(folder, entry), tmp_path, script)
    session_id = chat.received["define"].reply()["session_id"]
    assert cellkeep("run", "--session", session_id, "-c", "print(x * 7)") == "42\n"
