"""What a release is made to store, for today's binary to find."""

from dataclasses import dataclass, field
from pathlib import Path

import host_calls
from client import Cellkeep, Server, wait_until
from notebooks import LINES, NOTEBOOKS

MARKER = {"openai/session": "an old chat"}
NAME = "desk"
# For each language: a cell that sets `n`, one that changes it and never ends, and one to print it.
KILLED = {
    "python3": ("n = 1", "n = 2; open('began', 'w').close()\nwhile True: pass", "print(n)"),
    "node": (
        "let n = 1",
        "n = 2; require('fs').writeFileSync('began', ''); for (;;);",
        "console.log(n)",
    ),
}


@dataclass
class Stored:
    """A state folder, and the ids of what is in it. The dictionaries are by language."""

    state: Path
    # These have taken three steps. Their snapshots have taken one, and their forks two.
    sessions: dict[str, str] = field(default_factory=dict)
    snapshots: dict[str, str] = field(default_factory=dict)
    forks: dict[str, str] = field(default_factory=dict)
    # Sessions that have run one trivial cell, and what the release's host answered in their forks.
    blank: dict[str, str] = field(default_factory=dict)
    transcripts: dict[str, host_calls.Transcript] = field(default_factory=dict)
    killed: dict[str, str] = field(default_factory=dict)
    ai_session: str = ""
    resource: str = ""
    kept_workspace: str = ""


def store(release: Cellkeep) -> Stored:
    stored = Stored(release.state)
    with release.serve() as server:
        for language in NOTEBOOKS:
            store_notebook(server, language, stored)
        for language in host_calls.EXTENSIONS:
            blank = server.session(language)
            blank.out("0")
            stored.blank[language] = blank.id
            stored.transcripts[language] = host_calls.exercise(blank.sibling("session_fork"))
        store_files(server, stored)
    with release.serve("--session", NAME) as server:
        stored.ai_session = server.call("start_ai_session")["ai_session_id"]
        server.call("execute_code", language="node", code="const owner = 'name'")
        server.call("execute_code", MARKER, language="node", code="const owner = 'marker'")
        cell = "const owner = 'id'"
        server.call("execute_code", language="node", code=cell, ai_session_id=stored.ai_session)
    for language in KILLED:
        stored.killed[language] = kill_in_mid_cell(release, language)
    return stored


def store_notebook(server: Server, language: str, stored: Stored) -> None:
    notebook, session = NOTEBOOKS[language], server.session(language)
    session.call("session_write_file", path="lines.txt", content=LINES)
    session.call("session_write_file", path=notebook.script[0], content=notebook.script[1])
    if notebook.use_package:
        session.call("install_package", language=language, package="before")
    session.out(notebook.start)
    assert session.out(notebook.step) == notebook.expected(1)
    stored.snapshots[language] = session.call("session_snapshot", label="one step")["snapshot_id"]
    assert session.out(notebook.step) == notebook.expected(2)
    stored.forks[language] = session.sibling("session_fork").id
    assert session.out(notebook.step) == notebook.expected(3)
    stored.sessions[language] = session.id


def store_files(server: Server, stored: Stored) -> None:
    shared, stopped = server.session("node"), server.session("node")
    for session in shared, stopped:
        session.call("session_write_file", path="report.txt", content="Ålesund, 3")
    stored.resource = shared.call("session_artifacts")["artifacts"][0]["resource"]
    stopped.call("session_stop", keep_files=True)
    stored.kept_workspace = stopped.id


def kill_in_mid_cell(release: Cellkeep, language: str) -> str:
    start, endless, _ = KILLED[language]
    with release.serve() as server:
        session = server.session(language)
        session.out(start)
        workspace = Path(release.output("sessions", "path", session.id).strip())
        cell = {"session_id": session.id, "language": language, "code": endless}
        server.send("tools/call", {"name": "execute_code", "arguments": cell})
        wait_until((workspace / "began").exists)
        server.process.kill()
    return session.id
