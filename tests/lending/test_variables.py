"""`--env` and `[env]`: the operator's variables reach every language, and stored sessions too."""

import json
import os
import subprocess
from dataclasses import dataclass

import pytest
from harness import BINARY, RUNTIMES, Session


@dataclass(frozen=True)
class Cells:
    """One language's code. `{0}` is a variable's name, and `{1}` a value."""

    get: str
    set: str
    delete: str
    # Prints the local hour at noon UTC on 1 July 2024.
    hour: str
    # Prints `REGION` as a process sees it.
    child: str
    # Changes `REGION`, and is then rolled back. Empty if the language has no sure way to crash.
    crash: str


NOON = 1719835200
CELLS = {
    "python3": Cells(
        get="import os; print(os.environ.get('{0}', 'unset'))",
        set="import os; os.environ['{0}'] = '{1}'",
        delete="import os; del os.environ['{0}']",
        hour=f"import datetime; print(datetime.datetime.fromtimestamp({NOON}).hour)",
        child="import os; os.system('printenv REGION')",
        crash="import os; os.environ['REGION'] = 'lost'; os.abort()",
    ),
    "node": Cells(
        get="console.log(process.env.{0} ?? 'unset')",
        set="process.env.{0} = '{1}'",
        delete="delete process.env.{0}",
        hour=f"console.log(new Date({NOON}000).getHours())",
        child="console.log(`${require('child_process').execSync('printenv REGION')}`)",
        crash="",
    ),
    "ruby": Cells(
        get="puts ENV.fetch('{0}', 'unset')",
        set="ENV['{0}'] = '{1}'",
        delete="ENV.delete('{0}')",
        hour=f"puts Time.at({NOON}).hour",
        child="puts `printenv REGION`",
        crash="ENV['REGION'] = 'lost'; exit!(3)",
    ),
    "bash": Cells(
        get='echo "${{{0}-unset}}"',
        set="{0}={1}",
        delete="unset {0}",
        hour=f"date -d @{NOON} +%-H",
        child="printenv REGION",
        crash="",
    ),
}
each_language = pytest.mark.parametrize("language", CELLS)


def flags(**variables):
    return [word for name in variables for word in ("--env", f"{name}={variables[name]}")]


def values(session, *names):
    cell = ";".join(CELLS[session.language].get.format(name) for name in names)
    reply = session.run(cell)
    assert reply["ok"] and "notice" not in reply, reply
    return reply["stdout"].splitlines()


@pytest.fixture(scope="module", autouse=True)
def optional_runtimes(tmp_path_factory):
    assert command(tmp_path_factory.mktemp("setup"), "setup", "ruby", "bash").returncode == 0


def command(folder, *arguments, stdin=""):
    folders = {"CELLKEEP_STATE": str(folder / "state"), "CELLKEEP_RUNTIMES": RUNTIMES}
    return subprocess.run(
        [BINARY, *arguments],
        env=os.environ | folders,
        input=stdin,
        capture_output=True,
        check=False,
        encoding="utf-8",
    )


@pytest.fixture
def restart(start):
    """Stops a session's server, and gives the session on a new one that has these variables."""

    def restart(session, **variables):
        session.server.stop()
        return session.on(start(*flags(**variables)))

    return restart


@each_language
def test_cells_and_their_processes_have_the_variables_and_local_time(start, language):
    server = start(*flags(REGION="north", TZ="Asia/Tokyo"), env={"HOST_ONLY": "secret"})
    session, cells = server.session(language), CELLS[language]
    assert values(session, "REGION", "HOST_ONLY") == ["north", "unset"]
    assert (session.out(cells.hour), session.out(cells.child)) == ("21", "north")
    alone = server.call("execute_code", language=language, code=cells.hour)
    assert (alone["stdout"], alone.get("session_id")) == ("21\n", None)


def test_the_other_languages_have_them(start):
    server = start(*flags(REGION="north", TZ="America/New_York"))
    for language, code, expected in [
        ("typescript", "const r: string = process.env.REGION!; console.log(r)", "north"),
        ("awk", f'BEGIN {{ print ENVIRON["REGION"], strftime("%H", {NOON}) }}', "north 08"),
        ("jq", f'env.REGION + ({NOON} | strflocaltime(" %H"))', '"north 08"'),
        (
            "sqlite",
            f".mode list\n.headers off\nselect time({NOON}, 'unixepoch', 'localtime');",
            "08:00:00",
        ),
        ("bash", "env -i printenv REGION || echo cleared", "cleared"),
        ("bash", "python3 -c 'import time; print(*time.tzname)'", "EST EDT"),
        (
            "node",
            "console.log(Intl.DateTimeFormat().resolvedOptions().timeZone)",
            "America/New_York",
        ),
    ]:
        assert server.session(language).out(code) == expected, language


@each_language
def test_a_value_is_text_whatever_it_holds(start, language):
    text = "a=b 'c' \"d\" \\n $(e) `f` #{g} ${h} {i}\nÅlesund 日本 😀\u2028 "
    session = start(*flags(ODD=text, EMPTY="", __proto__="plain")).session(language)
    for name, value in [("ODD", text), ("EMPTY", ""), ("__proto__", "plain")]:
        assert session.run(CELLS[language].get.format(name))["stdout"] == value + "\n"


@each_language
def test_a_stored_session_gets_what_is_given_now(start, restart, language):
    session, cells = start().session(language), CELLS[language]
    names = ("REGION", "STAGE", "HOME")
    assert values(session, *names) == ["unset", "unset", "/tmp"]
    session = restart(session, REGION="north", STAGE="1", HOME="/workspace", TZ="Asia/Tokyo")
    assert (values(session, *names), session.out(cells.hour)) == (
        ["north", "1", "/workspace"],
        "21",
    )
    session = restart(session, REGION="south", HOME="/workspace/me", TZ="Europe/Paris")
    assert values(session, *names) == ["south", "unset", "/workspace/me"]
    assert session.out(cells.hour) == "14"
    session = restart(session)
    assert (values(session, *names), session.out(cells.hour)) == (["unset", "unset", "/tmp"], "12")


@each_language
def test_what_code_did_stays_until_the_operator_changes_that_variable(start, restart, language):
    given = {"SET": "1", "DELETED": "1", "OTHER": "1"}
    session, cells = start(*flags(**given)).session(language), CELLS[language]
    session.out(cells.set.format("SET", "mine") + ";" + cells.delete.format("DELETED"))
    session = restart(session, **given)
    assert values(session, *given) == ["mine", "unset", "1"]
    session = restart(session, **given | {"OTHER": "2"})
    assert values(session, *given) == ["mine", "unset", "2"]
    session = restart(session, SET="2", DELETED="2", OTHER="2")
    assert values(session, *given) == ["2", "2", "2"]


@each_language
def test_forks_and_snapshots_know_what_they_were_given(start, restart, language):
    session = start(*flags(REGION="north", STAGE="1", GONE="1")).session(language)
    session.out(CELLS[language].set.format("STAGE", "mine"))
    snapshot = session.server.call("session_snapshot", session_id=session.id)["snapshot_id"]
    session = restart(session, REGION="south", STAGE="1")
    server = session.server
    fork = server.call("session_fork", session_id=session.id)
    assert values(session, "REGION") == ["south"]
    restored = server.call(
        "session_snapshot", session_id=session.id, action="restore", snapshot_id=snapshot
    )
    for copy in fork, restored:
        copy = Session(server, copy["session_id"], language)
        assert values(copy, "REGION", "STAGE", "GONE") == ["south", "mine", "unset"]


@pytest.mark.parametrize("language", [name for name in CELLS if CELLS[name].crash])
def test_a_rollback_does_not_undo_the_giving(start, restart, language):
    session = start(*flags(REGION="north")).session(language)
    assert values(session, "REGION") == ["north"]
    session = restart(session, REGION="south")
    assert session.run(CELLS[language].crash)["session_state"] == "rolled_back"
    assert values(session, "REGION") == ["south"]


@each_language
def test_an_inspection_neither_lists_nor_withdraws_them(start, restart, language):
    session = start(*flags(REGION="north", STAGE="1")).session(language)
    session.out(CELLS[language].delete.format("STAGE"))
    session = restart(session, REGION="north", STAGE="1")
    listed = session.server.call("session_inspect", session_id=session.id)["variables"]
    assert {variable["name"] for variable in listed} <= {"os"}
    assert values(session, "REGION", "STAGE") == ["north", "unset"]


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        (
            "python3",
            "exec = open = 1; 41",
            "print(_, sorted(globals()), input()); raise KeyError",
        ),
        (
            "node",
            "function process() {} const Object = 1, JSON = 2",
            "console.log(Reflect.ownKeys(globalThis).length); throw new Error()",
        ),
        ("ruby", "def lambda = 1; 41", "p _, local_variables, gets; raise"),
        ("bash", "set -x; export() { :; }; false last", 'echo "$? $_"; read x; echo $x; false'),
    ],
)
def test_giving_leaves_no_trace(start, restart, language, first, second):
    session = start().session(language)
    session.run(first)
    twin = session.server.call("session_fork", session_id=session.id)["session_id"]
    session = restart(session)
    plain = Session(session.server, twin, language).run(second, stdin="line\n")
    given = restart(session, REGION="north").run(second, stdin="line\n")
    assert plain["stdout"] and plain["stderr"]
    for field in "stdout", "stderr", "notice", "result":
        assert given.get(field) == plain.get(field)


@pytest.mark.parametrize(
    ("language", "obstacle", "cause"),
    [
        ("python3", "import os; os.environ = os.environb = None", "AttributeError"),
        ("node", "process.env = Object.freeze({})", "TypeError"),
        ("ruby", "def ENV.[]=(*); raise 'locked'; end", "locked"),
        ("bash", "readonly REGION=mine", "REGION is read-only"),
    ],
)
def test_a_reply_says_when_code_has_made_giving_impossible(
    start, restart, language, obstacle, cause
):
    session = start().session(language)
    session.out(obstacle)
    session = restart(session, REGION="north")
    for _ in range(2):
        reply = session.run("true" if language == "bash" else "0")
        assert reply["ok"] and "could not all be set" in reply["notice"], reply
        assert cause in reply["notice"]


def test_scripts_background_runs_and_spare_interpreters_have_them(start):
    server = start(*flags(REGION="north"))
    session = server.session()
    for language, name in ("python3", "a.py"), ("node", "a.js"), ("ruby", "a.rb"), ("bash", "a.sh"):
        code = CELLS[language].get.format("REGION")
        server.call("session_write_file", session_id=session.id, path=name, content=code)
        assert (
            server.call("session_run", session_id=session.id, entry_file=name)["stdout"]
            == "north\n"
        )
    cell = {"language": "python3", "code": CELLS["python3"].get.format("REGION")}
    run = server.call("run_submit", session_id=session.id, **cell)
    assert server.call("run_inspect", run_id=run["run_id"], wait=45)["stdout"] == "north\n"
    assert {server.call("execute_code", **cell)["stdout"] for _ in range(5)} == {"north\n"}


def test_the_commands_for_people_take_them(tmp_path):
    code = CELLS["node"].get.format("REGION")
    given = ("-l", "js", "--env", "REGION=north")
    assert command(tmp_path, "run", *given, "-c", code).stdout == "north\n"
    assert command(tmp_path, "repl", *given, stdin=code + "\n").stdout == "north\n"


@pytest.mark.parametrize(
    ("language", "variable", "file", "code"),
    [
        ("python3", "PYTHONPATH", "{}.py", "import {}"),
        ("node", "NODE_PATH", "{}.js", "require('{}')"),
        ("ruby", "RUBYLIB", "{}.rb", "require '{}'"),
    ],
)
def test_a_search_path_takes_effect_and_is_withdrawn(
    start, restart, language, variable, file, code
):
    session = start(*flags(**{variable: "/nowhere:/workspace/lib"})).session(language)
    for name in "first", "second":
        path = "lib/" + file.format(name)
        session.server.call("session_write_file", session_id=session.id, path=path, content="1")
    session.out(code.format("first"))
    assert "second" in restart(session).error(code.format("second"))


def test_the_temporary_folder_and_the_path_take_effect(start):
    path = "/workspace:/packages/bin:/usr/bin"
    session = start(*flags(TMPDIR="/workspace", PATH=path)).session()
    code = """
import os, tempfile
print('echo hello', file=open('greet', 'w'), flush=True); os.chmod('greet', 0o755)
print(tempfile.gettempdir(), os.popen('greet').read())"""
    assert session.out(code) == "/workspace hello"


def test_the_configuration_takes_numbers_and_booleans_and_yields_to_a_flag(start):
    config = '\ufeff[env]\r\nPORT = 8080\r\nDEBUG = true\r\nREGION = "north"\r\n'
    session = start(*flags(REGION="south"), config=config).session("node")
    assert values(session, "PORT", "DEBUG", "REGION") == ["8080", "true", "south"]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("", "x", "a name has only"),
        ("A=B", "x", "a name has only"),
        ("REGION ", "x", "a name has only"),
        ("1ST", "x", "a name has only"),
        ("REGION", "a\0b", "NUL"),
        pytest.param("REGION", "x" * 140_000, "may take 131072", id="large"),
        ("VERSION", 1.10, "put it in quotes"),
        ("REGIONS", ["north"], "put it in quotes"),
        ("TZ", "Mars/Olympus", "not the name of a time zone"),
        ("TZ", "localtime", "not the name of a time zone"),
        ("TZ", "", "not the name of a time zone"),
        ("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", "not the name of a time zone"),
        ("TZ", "europe/paris", 'as "Europe/Paris"'),
        ("PYTHONHASHSEED", "0", "only as an interpreter starts"),
        ("NODE_OPTIONS", "--no-warnings", "only as an interpreter starts"),
        ("PATH", "/mine", "/packages/bin:/usr/bin"),
        ("LANG", "de_DE.UTF-8", "C.UTF-8"),
        ("UID", "1000", "bash sets it"),
        ("https_proxy", "http://127.0.0.1:1", "its own environment"),
    ],
)
def test_a_variable_that_cannot_work_is_refused_at_start(tmp_path, name, value, cause):
    config = tmp_path / "cellkeep.toml"
    config.write_text(f"[env]\n{json.dumps(name)} = {json.dumps(value)}\n")
    refused = command(tmp_path, "serve", "--config", str(config))
    assert refused.returncode != 0 and cause in refused.stderr, refused.stderr
