"""Today's binary carries on the sessions that a release stored."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import host_calls
import pytest
from client import Cellkeep, Server, Session
from notebooks import NOTEBOOKS
from releases import RUNTIMES, Installation, link_missing
from stored import KILLED, MARKER, NAME, Stored, store

each_language = pytest.mark.parametrize("language", NOTEBOOKS)

# For each language: a cell that prints three environment variables, and one that sets the second.
ENVIRONMENT = {
    "python3": (
        "import os; print(*(os.environ.get(n, 'unset') for n in ('REGION', 'STAGE', 'HOME')))",
        "os.environ['STAGE'] = 'mine'",
    ),
    "node": (
        "console.log(['REGION', 'STAGE', 'HOME'].map((n) => process.env[n] ?? 'unset').join(' '))",
        "process.env.STAGE = 'mine'",
    ),
    "ruby": (
        "puts %w[REGION STAGE HOME].map { |n| ENV.fetch(n, 'unset') }.join(' ')",
        "ENV['STAGE'] = 'mine'",
    ),
}
FAILING = {"python3": "raise KeyError", "node": "throw new Error('no')", "ruby": "raise 'no'"}


@pytest.fixture(scope="module")
def old(release: Installation, scratch: Path, variables: dict[str, str]) -> Iterator[Cellkeep]:
    """The release, on its own copy of its runtime folder, which today's setup will change."""
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        runtimes = Path(shutil.copytree(release.runtimes, Path(name, "runtimes")))
        yield Cellkeep(Installation(release.binary, runtimes), Path(name, "state"), variables)


@pytest.fixture(scope="module")
def stored(old: Cellkeep) -> Stored:
    return store(old)


@pytest.fixture(scope="module")
def backup(stored: Stored) -> Path:
    """A plain copy of the state folder, which keeps no links and hardly any times of files."""
    copy = stored.state.with_name("backup")
    shutil.copytree(stored.state, copy, copy_function=shutil.copyfile)
    # A file with an open transaction goes stale if its time changes, as if something wrote to it.
    for database in stored.state.rglob("notes.db*"):
        shutil.copystat(database, copy / database.relative_to(stored.state))
    return copy


@pytest.fixture(scope="module", params=["state folder alone", "upgraded in place"])
def new(
    request: pytest.FixtureRequest, old: Cellkeep, backup: Path, today: Installation
) -> Cellkeep:
    """Today's binary, on what the release left."""
    if request.param == "state folder alone":
        # No runtime is here, and none can be fetched. Only today's cache of compiled code is.
        runtimes = backup.with_name("empty")
        runtimes.mkdir(mode=0o700)
        (runtimes / "compiled").symlink_to(today.runtimes / "compiled")
        return Cellkeep(Installation(today.binary, runtimes), backup, old.variables)
    upgraded = Installation(today.binary, old.installation.runtimes)
    for cache in "compiled", "packages":
        link_missing(today.runtimes / cache, upgraded.runtimes / cache)
    upgraded.set_up(old.state, *RUNTIMES)
    upgraded.set_up(old.state, "--prune")
    return Cellkeep(upgraded, old.state, old.variables)


@pytest.fixture
def server(new: Cellkeep) -> Iterator[Server]:
    with new.serve() as server:
        yield server


@pytest.fixture
def restored(server: Server, stored: Stored, language: str) -> Session:
    """A new session from the release's snapshot. It has the old driver, and has taken one step."""
    session = Session(server, language, stored.sessions[language])
    snapshot = stored.snapshots[language]
    return session.sibling("session_snapshot", action="restore", snapshot_id=snapshot)


def assert_takes_step(session: Session, number: int) -> None:
    notebook = NOTEBOOKS[session.language]
    reply = session.call("execute_code", language=session.language, code=notebook.step)
    assert reply["stdout"].strip() == notebook.expected(number)
    assert reply["session_state"] == "kept" and "lost_cells" not in reply


@each_language
def test_a_session_carries_on_through_two_restarts(
    new: Cellkeep, stored: Stored, language: str
) -> None:
    for number in 4, 5:
        with new.serve() as server:
            assert_takes_step(Session(server, language, stored.sessions[language]), number)


@each_language
def test_a_fork_carries_on_and_forks_again(server: Server, stored: Stored, language: str) -> None:
    fork = Session(server, language, stored.forks[language])
    second = fork.sibling("session_fork")
    assert_takes_step(fork, 3)
    assert_takes_step(second, 3)


@each_language
def test_a_snapshot_is_listed_and_restored(
    server: Server, stored: Stored, restored: Session, language: str
) -> None:
    listed = server.call("session_snapshot", session_id=stored.sessions[language], action="list")
    assert [snapshot["label"] for snapshot in listed["snapshots"]] == ["one step"]
    assert_takes_step(restored, 2)


@each_language
def test_an_old_driver_keeps_its_variables_through_a_timeout(restored: Session) -> None:
    assert_takes_step(restored, 2)
    reply = restored.run(NOTEBOOKS[restored.language].endless, timeout=0.5)
    assert (reply["verdict"], reply["session_state"]) == ("TLE", "kept")
    assert_takes_step(restored, 3)


@each_language
def test_an_old_driver_lists_its_variables(restored: Session) -> None:
    names = {variable["name"] for variable in restored.call("session_inspect")["variables"]}
    assert NOTEBOOKS[restored.language].variables <= names


@each_language
def test_an_old_session_runs_a_file(restored: Session) -> None:
    script = NOTEBOOKS[restored.language].script[0]
    assert restored.call("session_run", entry_file=script)["stdout"].strip() == "line 1"
    assert_takes_step(restored, 2)


@pytest.mark.parametrize("language", [name for name in NOTEBOOKS if NOTEBOOKS[name].use_package])
def test_an_old_session_keeps_its_package_and_installs_another(restored: Session) -> None:
    restored.call("install_package", language=restored.language, package="after")
    for name in "before", "after":
        cell = str(NOTEBOOKS[restored.language].use_package).format(name=name)
        assert restored.out(cell) == f"{name} extra"
    assert_takes_step(restored, 2)


@pytest.mark.parametrize("language", ["python3", "sqlite"])
def test_an_open_transaction_can_be_committed(restored: Session) -> None:
    restored.out("db.commit()" if restored.language == "python3" else "commit;")
    count = (
        "import sqlite3\nprint(*sqlite3.connect('notes.db').execute('select count(*) from notes'))"
    )
    restored.call("session_write_file", path="count.py", content=count)
    assert restored.call("session_run", entry_file="count.py")["stdout"] == "(1,)\n"


def on_new_server(server: Server, session: Session) -> Session:
    return Session(server, session.language, session.id)


@pytest.mark.parametrize("language", ENVIRONMENT)
def test_an_old_session_gets_the_variables_that_are_given_now(
    new: Cellkeep, restored: Session, language: str
) -> None:
    show, change = ENVIRONMENT[language]
    for flags, before, after in [
        (["--env", "REGION=north", "--env", "STAGE=1"], "north 1 /tmp", "north mine /tmp"),
        (["--env", "REGION=a 'b' $c", "--env", "STAGE=1"], "a 'b' $c mine /tmp", None),
        (["--env", "STAGE=2", "--env", "HOME=/workspace"], "unset 2 /workspace", None),
        ([], "unset unset /tmp", None),
    ]:
        with new.serve(*flags) as server:
            session = on_new_server(server, restored)
            reply = session.run(show)
            assert (reply["stdout"], reply["stderr"]) == (f"{before}\n", "")
            assert "new session" not in reply.get("notice", "")
            if after:
                session.out(change)
                assert session.out(show) == after
    assert_takes_step(restored, 2)


@pytest.mark.parametrize("language", FAILING)
def test_an_old_session_shows_no_trace_of_being_given_variables(
    new: Cellkeep, restored: Session, language: str
) -> None:
    twin = restored.sibling("session_fork")
    plain = twin.run(FAILING[language])
    with new.serve("--env", "REGION=north") as server:
        session = on_new_server(server, restored)
        reply = session.run(FAILING[language])
        names = [variable["name"] for variable in session.call("session_inspect")["variables"]]
    assert "<cell " in plain["stderr"] and reply["stderr"] == plain["stderr"]
    assert names == [variable["name"] for variable in twin.call("session_inspect")["variables"]]


@each_language
def test_an_old_session_says_that_it_cannot_follow_tz(
    new: Cellkeep, restored: Session, language: str
) -> None:
    with new.serve("--env", "TZ=Asia/Tokyo") as server:
        session = on_new_server(server, restored)
        for number in 2, 3:
            reply = session.run(NOTEBOOKS[language].step)
            assert reply["stdout"].strip() == NOTEBOOKS[language].expected(number)
            assert "cannot follow TZ=Asia/Tokyo, so local time is UTC" in reply["notice"]
            assert "could not all be set" not in reply["notice"]


@pytest.mark.parametrize("language", FAILING)
def test_an_old_session_that_fails_is_told_that_it_cannot_use_what_is_lent(
    new: Cellkeep, restored: Session, language: str
) -> None:
    advice = "cannot call the lent tools or make web requests. Start a new session"
    assert advice not in restored.run(FAILING[language]).get("notice", "")
    with new.serve("--allow-net", "http://127.0.0.1:1") as server:
        session = on_new_server(server, restored)
        assert advice in session.run(FAILING[language])["notice"]
        assert advice not in session.run("0").get("notice", "")


@pytest.mark.parametrize("language", host_calls.EXTENSIONS)
def test_every_host_function_answers_an_old_driver_as_it_did(
    server: Server, stored: Stored, language: str
) -> None:
    transcript = host_calls.exercise(Session(server, language, stored.blank[language]))
    assert transcript.lines == stored.transcripts[language].lines
    assert transcript.figures == stored.transcripts[language].figures


@pytest.mark.parametrize("language", KILLED)
def test_a_killed_cell_is_undone_and_reported_once(
    server: Server, stored: Stored, language: str
) -> None:
    session = Session(server, language, stored.killed[language])
    replies = [session.run(KILLED[language][2]) for _ in range(2)]
    told = [(reply["stdout"], reply.get("lost_cells")) for reply in replies]
    assert told == [("1\n", 1), ("1\n", None)]


def test_each_conversation_finds_its_own_default_session(new: Cellkeep, stored: Stored) -> None:
    cell = {"language": "node", "code": "owner"}
    with new.serve("--session", NAME) as server:
        replies = [
            server.call("execute_code", None, **cell),
            server.call("execute_code", MARKER, **cell),
            server.call("execute_code", None, **cell, ai_session_id=stored.ai_session),
        ]
    assert [reply["result"] for reply in replies] == ["'name'", "'marker'", "'id'"]


def test_a_resource_token_still_reads_its_file(server: Server, stored: Stored) -> None:
    (content,) = server.request("resources/read", {"uri": stored.resource})["contents"]
    assert content["text"] == "Ålesund, 3"


def test_the_commands_find_what_was_stored(new: Cellkeep, stored: Stored) -> None:
    listed = new.output("sessions", "list")
    assert [id for id in stored.sessions.values() if id not in listed] == []
    kept = Path(new.output("sessions", "path", "--kept", stored.kept_workspace).strip())
    assert (kept / "report.txt").read_text() == "Ålesund, 3"
    assert new.output("run", "--session", NAME, "-l", "js", "-c", "console.log(owner)") == "name\n"


@pytest.mark.parametrize(
    ("language", "cell"),
    [
        ("python3", "import os, shutil; shutil.rmtree('', True); print(os.path.exists(''))"),
        ("ruby", "require 'fileutils'; FileUtils.rm_rf(''); puts File.exist?('')"),
    ],
)
def test_an_old_session_no_longer_takes_the_empty_path_for_its_folder(
    restored: Session, cell: str
) -> None:
    before = restored.call("session_artifacts")["artifacts"]
    assert restored.out(cell).lower() == "false"
    assert before and restored.call("session_artifacts")["artifacts"] == before


@pytest.mark.parametrize("language", ["python3"])
def test_an_old_session_recovers_from_filling_its_memory(restored: Session) -> None:
    # A released driver keeps no reserve, so a cell that leaves it no room at all is rolled back.
    for item in ["bytes(1 << 20)", "str(len(big)) * 3"]:
        filled = restored.run(f"big = []\nwhile True: big.append({item})", max_memory_mb=250)
        assert filled["verdict"] == "MLE"
        freed = restored.run("print(globals().pop('big', None) is not None)", max_memory_mb=250)
        assert freed["stdout"] == f"{filled['session_state'] == 'kept'}\n"
    assert_takes_step(restored, 2)
