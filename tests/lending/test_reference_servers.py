"""The MCP project's own filesystem and everything servers, from each language."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

PACKAGES = Path(__file__).parents[1] / "interop/node_modules/@modelcontextprotocol"
EVERYTHING = str(PACKAGES / "server-everything/dist/index.js")
FILESYSTEM = str(PACKAGES / "server-filesystem/dist/index.js")

CELLS = {
    "python3": """from cellkeep import tools, ToolError
import os
path = os.environ["FOLDER"] + "/note.txt"
tools.files.write_file(path=path, content="Grüße")
print(tools.files.read_text_file(path=path)["content"])
print(tools.everything.get_sum(a=2, b=3))
print(tools.everything.get_tiny_image()[1]["mimeType"])
print("files.move_file" in str(tools.search("move a file")))
try:
    tools.files.read_text_file(path=path + ".missing")
except ToolError as error:
    print("ENOENT" in str(error))""",
    "node": """import { tools } from "cellkeep";
const path = process.env.FOLDER + "/note.txt";
await tools.files.write_file({ path, content: "Grüße" });
console.log((await tools.files.read_text_file({ path })).content);
console.log(await tools.everything["get-sum"]({ a: 2, b: 3 }));
console.log((await tools.everything.get_tiny_image())[1].mimeType);
console.log(require("util").inspect(await tools.search("move a file")).includes("files.move_file"));
await tools.files.read_text_file({ path: path + ".missing" })
  .catch((error) => console.log(error.message.includes("ENOENT")));""",
    "bash": """path=$FOLDER/note.txt
tools call files.write_file path="$path" content=Grüße >/dev/null
tools call files.read_text_file path="$path" | jq -r .content
echo "$(tools call everything.get-sum a=2 b=3)"
tools call everything.get-tiny-image | jq -r '.[1].mimeType'
tools search move a file | grep -q files.move_file && echo true
tools call files.read_text_file path="$path.missing" 2>&1 | grep -q ENOENT && echo true""",
}


def lend(start, tmp_path, servers, *flags):
    (tmp_path / "servers.json").write_text(json.dumps({"mcpServers": servers}))
    return start("--servers", str(tmp_path / "servers.json"), *flags)


@pytest.mark.parametrize("language", CELLS)
def test_both_reference_servers_work_over_stdio(start, tmp_path, language):
    folder = (tmp_path / "lent").resolve()
    folder.mkdir()
    node = shutil.which("node")
    servers = {
        "files": {"command": node, "args": [FILESYSTEM, str(folder)], "allow": ["*"]},
        "everything": {"command": node, "args": [EVERYTHING], "allow": ["*"]},
    }
    server = lend(start, tmp_path, servers, "--env", f"FOLDER={folder}")
    reply = server.session(language).run(CELLS[language])
    expected = ["grüße", "the sum of 2 and 3 is 5.", "image/png", "true", "true"]
    assert reply["stdout"].lower().splitlines() == expected, reply
    assert (folder / "note.txt").read_text(encoding="utf-8") == "Grüße"
    assert reply["tool_calls"] == {
        "files.write_file": 1,
        "files.read_text_file": 2,
        "everything.get-sum": 1,
        "everything.get-tiny-image": 1,
    }


@contextmanager
def everything_over_http(tmp_path):
    """It would listen on every address and takes only a port, so its `listen` is narrowed."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "loopback.cjs").write_text("""const { prototype } = require("net").Server;
const { listen } = prototype;
prototype.listen = function (port, done) { return listen.call(this, port, "127.0.0.1", done); };""")
    command = ["node", "-r", str(tmp_path / "loopback.cjs"), EVERYTHING, "streamableHttp"]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env={**os.environ, "PORT": str(port)}, **streams) as server:
        try:
            assert any(b"listening" in line for line in server.stderr)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            server.kill()


def test_the_everything_server_works_over_http(start, tmp_path):
    with everything_over_http(tmp_path) as url:
        server = lend(start, tmp_path, {"all": {"type": "http", "url": url, "allow": ["*"]}})
        session = server.session()
        code = """from cellkeep import tools
print(sorted(tools.all.get_structured_content(location="Chicago")))"""
        assert session.out(code) == "['conditions', 'humidity', 'temperature']"
        late = session.run("tools.all.trigger_long_running_operation(duration=60)", timeout=2)
        assert (late["verdict"], late["session_state"]) == ("TLE", "kept")
        assert session.out("print(tools.all.echo(message='again'))") == "Echo: again"
        server.close()
