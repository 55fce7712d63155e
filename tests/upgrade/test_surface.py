"""Today's binary offers all that a release did. Both are asked, so no list is kept here."""

import copy
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import pytest
import releases
import surface
import tour
from client import Cellkeep, Json
from releases import ROOT, Installation
from surface import Surface

Opener = Callable[[Installation], Cellkeep]


@pytest.fixture
def empty(scratch: Path, variables: dict[str, str]) -> Opener:
    """Gives an installation a new state folder."""
    return lambda it: Cellkeep(it, Path(tempfile.mkdtemp(dir=scratch), "state"), variables)


def ask_server(cellkeep: Cellkeep) -> tuple[Surface, set[str]]:
    """Also gives the tools that the tour does not call."""
    found = Surface()
    with cellkeep.serve() as server:
        tools = server.request("tools/list", {})["tools"]
        found.add_tools(tools)
        found.add_fields("capabilities", server.greeting["capabilities"])
        templates = server.request("resources/templates/list", {})["resourceTemplates"]
        found.offers |= {f"resource {template['uriTemplate']}" for template in templates}
        called = tour.add_replies(found, server)
    return found, {tool["name"] for tool in tools} - called


def ask_command(cellkeep: Cellkeep) -> Surface:
    found = Surface()
    surface.add_commands(found, cellkeep)
    surface.add_settings(found, cellkeep)
    with cellkeep.serve("--session=desk") as server:
        server.session("node")
    surface.add_json_output(found, cellkeep)
    return found


def test_every_tool_argument_and_reply_field_is_still_there(
    release: Installation, today: Installation, empty: Opener
) -> None:
    released, uncalled = ask_server(empty(release))
    assert not uncalled, "tour.py must call every released tool"
    assert {"session_list().sessions[].default: boolean", "language ruby"} <= released.offers
    assert released.lost_in(ask_server(empty(today))[0]) == []


def test_every_command_flag_limit_and_setting_is_still_there(
    release: Installation, today: Installation, empty: Opener
) -> None:
    released = ask_command(empty(release))
    # One of each kind, since a change in the wording of help or errors could hide them all.
    assert released.offers >= {
        "cellkeep sessions prune --dry-run",
        "cellkeep run -l VALUE",
        "cellkeep serve --tools=ai-sessions",
        "cellkeep sessions remove argument 1...",
        "CELLKEEP_STATE",
        "setting portable_memory = true",
        "setting http.drain_seconds = 5",
        "setting limits.memory_mb = 5",
        "--limit memory_mb",
        "doctor --json.checks[].name: string",
    }
    assert ("cellkeep sessions prune", "requires --older-than") in released.demands
    assert released.lost_in(ask_command(empty(today))) == []


def test_the_released_example_compiles_against_the_library(commit: str, tmp_path: Path) -> None:
    example = releases.git(commit, "show", f"{commit}:examples/embed.rs")
    built = ROOT / "target/release"
    library = [f"-Ldependency={built}/deps", f"--extern=cellkeep={built}/libcellkeep.rlib"]
    command = ["rustc", "-", "--edition=2024", "--emit=metadata", f"--out-dir={tmp_path}", *library]
    subprocess.run(command, input=example, cwd=ROOT, check=True)


# An edit of `session_read_file`'s schemas, and a loss that must then be reported.
BREAKS: list[tuple[Callable[[Json, Json], object], str]] = [
    (lambda given, _: given["properties"].pop("offset"), "gone: {} arguments.offset"),
    (lambda _, reply: reply["properties"].pop("size"), "gone: {} reply.size"),
    (lambda given, _: given["required"].append("offset"), "new: {} arguments requires offset"),
    (
        lambda given, _: given["properties"]["offset"].update(type="string"),
        "gone: {} arguments.offset: integer",
    ),
    (
        lambda given, _: given["properties"]["encoding"]["enum"].remove("base64"),
        "gone: {} arguments.encoding = base64",
    ),
    (
        lambda given, _: given["properties"]["path"].update(enum=["a"]),
        "new: {} arguments.path takes only listed values",
    ),
]


def test_a_broken_tool_is_noticed(release: Installation, empty: Opener) -> None:
    def of(tools: list[Json]) -> Surface:
        found = Surface()
        found.add_tools(tools)
        return found

    with empty(release).serve() as server:
        tools = server.request("tools/list", {})["tools"]
    assert f"gone: {tools[0]['name']} arguments" in of(tools).lost_in(of(tools[1:]))
    assert of(tools[1:]).lost_in(of(tools)) == []
    for edit, loss in BREAKS:
        edited = copy.deepcopy(tools)
        (tool,) = (tool for tool in edited if tool["name"] == "session_read_file")
        edit(tool["inputSchema"], tool["outputSchema"])
        assert loss.format(tool["name"]) in of(tools).lost_in(of(edited))


def test_a_broken_command_is_noticed(release: Installation, empty: Opener) -> None:
    def of(text: str) -> Surface:
        found = Surface()
        found.add_help("setup", text)
        return found

    text = empty(release).output("setup", "--help")
    for old, new, loss in [
        ("--prune", "--tidy", "gone: setup --prune"),
        ("--prune", "--prune <AGE>", "gone: setup --prune"),
        ("[OPTIONS]", "[OPTIONS] --from <DIR>", "new: setup requires --from"),
        ("[LANGUAGE]...", "[LANGUAGE]", "gone: setup argument 1..."),
    ]:
        assert loss in of(text).lost_in(of(text.replace(old, new)))
