"""The official clients, on both transports and every protocol revision that they offer.

The clients check each reply against its tool's output schema, so every tool is called.
"""

import asyncio
import json
import subprocess
from pathlib import Path

import mcp.client.session
import pytest
from mcp.client.oauth import BearerAuth
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, SUPPORTED_PROTOCOL_VERSIONS

from mcp import Client

TRANSPORTS = ["stdio", "http"]


async def use_every_tool(client):
    unused = {tool.name for tool in (await client.list_tools()).tools}
    own = {}

    async def call(tool, ok=True, progress=None, **arguments):
        unused.discard(tool)
        result = await client.call_tool(tool, {**own, **arguments}, progress_callback=progress)
        assert result.structured_content["ok"] is ok, result
        return result.structured_content

    await call("list_languages")
    own["ai_session_id"] = (await call("start_ai_session"))["ai_session_id"]
    await call("session_write_file", path="n.csv", content="n\n20\n22\n")
    await call(
        "execute_code", language="python3", code="import pandas as p; t = p.read_csv('n.csv')"
    )
    total = await call("execute_code", language="python3", code="int(t.n.sum())")
    assert total["result"] == "42"
    await call("execute_code", language="node", code="const n = 6")
    assert (await call("execute_code", language="node", code="n * 7"))["result"] == "42"
    await call("execute_code", ok=False, language="python3", code="while 1: pass", timeout=0.1)
    await call("execute_code", ok=False, language="no such", code="")

    heard = []

    async def hear(_progress, _total, message):
        heard.append(message)

    slow = "import time; print('early'); time.sleep(0.5)"
    await call("execute_code_stream", progress=hear, language="python3", code=slow)
    assert heard == ["early\n"]

    run = {"run_id": (await call("run_submit", language="python3", code="while 1: pass"))["run_id"]}
    await call("run_inspect", **run)
    await call("run_cancel", **run)
    await call("session_write_file", path="main.py", content="print(1)")
    await call("session_edit_file", path="main.py", old_text="1", new_text="2")
    assert (await call("session_run", entry_file="main.py"))["stdout"] == "2\n"
    assert (await call("session_history", export="work.ipynb"))["path"] == "work.ipynb"
    assert (await call("session_history", page_size=1))["next_cursor"]
    saved = (await call("session_snapshot"))["snapshot_id"]
    for action in ("list", "restore", "delete"):
        await call("session_snapshot", action=action, snapshot_id=saved)
    resource = (await call("session_read_file", path="n.csv"))["resource"]
    assert (await client.read_resource(resource)).contents[0].text == "n\n20\n22\n"
    await call("session_delete_file", path="n.csv")
    await call("session_stop", session_id=(await call("session_start"))["session_id"])
    if "install_package" in unused:
        await call("install_package", ok=False, language="python3", package="humanize")
    for tool in sorted(unused - {"end_ai_session"}):
        await call(tool)
    await call("end_ai_session")


@pytest.mark.parametrize("revision", SUPPORTED_PROTOCOL_VERSIONS)
@pytest.mark.parametrize("transport", TRANSPORTS)
def test_the_python_client(transport, revision, stdio, http, monkeypatch):
    mode = "auto"
    if revision in HANDSHAKE_PROTOCOL_VERSIONS:
        # The client accepts all of these, but has no option to ask for an older one.
        monkeypatch.setattr(mcp.client.session, "LATEST_HANDSHAKE_VERSION", revision)
        mode = "legacy"
    server, auth = (stdio, None) if transport == "stdio" else (http.url, BearerAuth(http.token))

    async def converse():
        async with Client(server, mode=mode, auth=auth) as client:
            assert client.protocol_version == revision
            await use_every_tool(client)

    asyncio.run(converse())


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_the_typescript_clients(transport, stdio, http):
    target = [stdio.command] if transport == "stdio" else [http.url, http.token]
    script = Path(__file__).with_name("typescript-clients.mjs")
    command = ["node", script, transport, *target]
    ran = subprocess.run(command, env=stdio.env, stdout=subprocess.PIPE, check=True, timeout=300)
    negotiated = json.loads(ran.stdout)
    for revision in SUPPORTED_PROTOCOL_VERSIONS:
        assert negotiated.pop(revision) == revision
    # A draft from before the first published revision: the server offers its own instead.
    assert negotiated == {"2024-10-07": "2025-11-25", "first SDK": None}
