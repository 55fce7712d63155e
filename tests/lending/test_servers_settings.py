"""`[servers]` and `--servers`, as people write them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from depots import DEPOT, Code, program
from harness import BINARY, RUNTIMES, shop_entry

SECRET = "only-the-host-knows"


def test_a_process_gets_what_its_entry_names_and_little_else(start, tmp_path):
    (tmp_path / "data").mkdir()
    given = ["two words", "$HOME; *", "${KEY}", "${env:KEY}", "${UNSET:-else}", "$${KEY}"]
    config = f"""
[servers.depot]
command = {json.dumps(sys.executable)}
args = {json.dumps([DEPOT, "{}", *given])}
env = {{ TOKEN = "${{KEY}}!" }}
cwd = "data"
allow = ["about"]
"""
    about = Code(start(config=config, env={"KEY": SECRET}))("tools.depot.about()")
    assert about["args"] == ["two words", "$HOME; *", SECRET, SECRET, "else", "${KEY}"]
    assert Path(about["cwd"]).samefile(tmp_path / "data")
    assert (about["env"]["TOKEN"], about["env"]["PATH"]) == (f"{SECRET}!", os.environ["PATH"])
    assert not {"KEY", "CELLKEEP_STATE"} & set(about["env"])


@pytest.mark.parametrize(("encoding", "key"), [("utf-8-sig", "mcpServers"), ("utf-16", "servers")])
def test_a_hosts_file_is_read_as_it_was_saved(start, tmp_path, encoding, key):
    text = f"""{{ // Mine, "quoted
  "inputs": [],
  "{key}": {{
    /* The one in use. */
    "dépôt": {{
      "type": "stdio", "autoApprove": [], "timeout": 60, "disabled": false, "url": null,
      {json.dumps(program())[1:-1]},
      "env": {{"PORT": 80, "DEBUG": true, "ODD": "a//b \\" /*,}}", "NONE": null,}}, // last
    }},
    "off": {{"type": "sse", "url": "${{UNSET}}", "disabled": true}},
  }}
}}"""
    file = tmp_path / "mcp.json"
    file.write_text(text, encoding=encoding, newline="\r\n")
    code = Code(start("--servers", str(file)))
    assert code("list(tools)") == ["dépôt"]
    about = code("tools.dépôt.about()")
    assert [about["env"].get(name) for name in ("PORT", "DEBUG", "ODD", "NONE")] == [
        "80",
        "true",
        'a//b " /*,}',
        None,
    ]
    assert Path(about["cwd"]).samefile(tmp_path)


def refusal(tmp_path, flag, text):
    (tmp_path / "settings").write_text(text, encoding="utf-8")
    variables = {"CELLKEEP_STATE": str(tmp_path / "state"), "CELLKEEP_RUNTIMES": RUNTIMES}
    command = [BINARY, "serve", flag, str(tmp_path / "settings")]
    done = subprocess.run(
        command, env=os.environ | variables, input=b"", capture_output=True, check=False
    )
    assert done.returncode != 0 and SECRET.encode() not in done.stderr
    return done.stderr.decode()


URL = {"url": f"http://127.0.0.1/mcp?key={SECRET}", "allow": ["*"]}
COMMAND = {"command": "x", "allow": ["*"]}


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"command": "x", "alwaysAllow": ["a"]}, 'Add "allow": ['),
        ({**COMMAND, "allow": "*"}, '"allow" must be a list'),
        ({**COMMAND, "ask": ["delete_*"]}, "is a pattern"),
        ({**COMMAND, "Asks": ["erase"]}, 'Write "ask"'),
        ({**COMMAND, "disabledTools": ["erase"]}, "would lend more"),
        ({**COMMAND, "envFile": ".env"}, "envFile"),
        ({**COMMAND, "env": {"A": "${NOT_SET_ANYWHERE}"}}, "has no NOT_SET_ANYWHERE"),
        ({**COMMAND, "env": {"A": "${input:key}"}}, "${input:key} cannot be filled in"),
        ({**COMMAND, "env": {f"A={SECRET}": ""}}, "no variable's"),
        ({**COMMAND, "args": ["${" + SECRET]}, "no closing brace"),
        ({**COMMAND, "headers": {"A": SECRET}}, "headers are for a url"),
        ({**COMMAND, **URL}, "both"),
        ({"allow": []}, "a command or a url"),
        ({**URL, "type": "sse"}, "old HTTP transport"),
        ({**URL, "type": "ws"}, '"ws" is unknown'),
        ({**URL, "env": {"A": SECRET}}, "are for a command"),
        ({**URL, "url": f"localhost:80/{SECRET}"}, "not http or https"),
        ({**URL, "headers": {"A": f"{SECRET}\nB: c"}}, "line break"),
        ({**URL, "headers": {f"A: {SECRET}": ""}}, "no header's"),
        ("x", "not an object"),
    ],
)
def test_a_wrong_entry_is_named_with_its_cause(tmp_path, entry, words):
    told = refusal(tmp_path, "--servers", json.dumps({"mcpServers": {"shop": entry}}))
    assert '"shop"' in told and words in told


@pytest.mark.parametrize(
    ("flag", "text", "words"),
    [
        ("--servers", '{\n/* a\nb */ "mcpServers": {"a" 1}}', "line 3"),
        ("--servers", '{"shop": {"command": "x"}}', 'no object "mcpServers"'),
        ("--config", '[servers.shop]\ncommand = "x"', 'Add allow = ["'),
        ("--config", '[servers.shop]\ncommand = "x"\nallow = []\naks = []', "unknown field `aks`"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, flag, text, words):
    assert words in refusal(tmp_path, flag, text)


def test_a_mistyped_ask_beside_every_tool_lends_nothing(start):
    server = start(config=shop_entry(allow=["*"], ask=["refnud"]))
    reply = server.session().run("from cellkeep import tools; tools.shop.refund(order=1)")
    assert '"refnud"' in reply["stderr"] and "tool_calls" not in reply


@pytest.mark.parametrize(
    "keys", [{"command": "out/later"}, {"args": ["-u", "out/shop.py"]}, {"cwd": "out/deeper"}]
)
def test_a_writable_mount_may_not_hold_a_servers_program(tmp_path, keys):
    (tmp_path / "out").mkdir()
    state = str(tmp_path / "state")
    variables = {**os.environ, "CELLKEEP_STATE": state, "CELLKEEP_RUNTIMES": RUNTIMES}

    def serve(mode, keys):
        (tmp_path / "lend.toml").write_text(f'mounts = ["out:/out:{mode}"]\n' + shop_entry(**keys))
        command = [BINARY, "serve", "--config", tmp_path / "lend.toml"]
        streams = {"input": "", "capture_output": True, "text": True}
        return subprocess.run(command, env=variables, check=False, **streams)

    refused = serve("rw", keys)
    assert refused.returncode != 0 and 'the server "shop" runs' in refused.stderr
    assert serve("ro", keys).returncode == 0
    assert serve("rw", {"args": ["shop.py", "out", "out/orders.db"]}).returncode == 0
