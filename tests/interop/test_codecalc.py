"""One script of codecalc's session calls gives the same stdout and verdicts on both servers.

Where they differ, docs/from-codecalc.md says so, and this test pins both answers.
"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters

PYTHON = [
    "import math\nradius = 2\ndef area(r): return math.pi * r * r",
    "print(round(area(radius), 2))",
    "print('before')\nradius = 3\n1 / 0",
    "print(radius)",
    "if True print(1)",
    "import csv\nprint(sum(int(row['n']) for row in csv.DictReader(open('data/in.csv'))))",
    "with open('out.txt', 'w') as f: f.write('žluť')",
    "import sys\nprint('careful', file=sys.stderr)",
    "6 * 7",
]
NODE = [
    "var rows = [1, 2, 3]; function total() { return rows.reduce((a, b) => a + b) }",
    "console.log(total())",
    "console.log('before'); rows.push(4); missing()",
    "console.log(total(), 'rows')",
    "console.log(JSON.stringify({ rows }))",
]


async def script(server):
    same, different = [], {}
    async with Client(server, mode="legacy") as client:

        async def call(tool, *fields, **arguments):
            reply = json.loads((await client.call_tool(tool, arguments)).content[0].text)
            same.append(
                (tool, arguments.get("code"), {field: reply.get(field) for field in fields})
            )
            return reply

        for language, cells in [("node", NODE), ("python3", PYTHON)]:
            started = await call("session_start", "ok", "language", "stateful", language=language)
            assert started["ok"], started
            session = {"session_id": started["session_id"]}
            cell = {**session, "language": language}
            written = {"path": "data/in.csv", "content": "n\n20\n22\n"}
            await call("session_write_file", "ok", "path", **written, **session)
            for code in cells:
                await call("execute_code", "ok", "verdict", "stdout", code=code, **cell)

        await call("session_read_file", "content", "size", "truncated", path="out.txt", **session)
        await call("session_read_file", "ok", "code", path="absent", **session)
        await call("session_read_file", "ok", "code", path="../x", **session)
        await call("session_files", "path", "files", path="data", **session)
        main = "print('radius' in globals(), input())"
        await call("session_write_file", "ok", path="main.py", content=main, **session)
        await call("session_run", "verdict", "stdout", entry_file="main.py", stdin="hi", **session)
        saved = await call("session_snapshot", "ok", "action", "label", label="a", **session)
        await call("session_delete_file", "ok", "deleted", path="out.txt", **session)
        restore = {"action": "restore", "snapshot_id": saved["snapshot_id"]}
        copy = {
            "session_id": (await call("session_snapshot", "ok", **restore, **session))["session_id"]
        }
        await call("session_read_file", "content", path="out.txt", **copy)
        await call("execute_code", "stdout", language="py", code="print(1)", compact=True)

        reply = await call("execute_code", code="print(radius)", language="python3", **copy)
        different["a variable after a restore"] = reply["verdict"]
        reply = await call("execute_code", "verdict", code="import sys; sys.exit(3)", **cell)
        different["the status of exit(3)"] = reply["exit_code"]
        await call("execute_code", "verdict", "code", code="while True: pass", timeout=1, **cell)
        reply = await call("execute_code", code="print(radius)", **cell)
        different["a variable after a timeout"] = reply["verdict"]
        for _ in range(2):
            await call("session_stop", "ok", "deleted", **session)
        await call("session_stop", "deleted", **copy)
    return same, different


def test_a_codecalc_script_carries_over(stdio, tmp_path):
    # Its confined worker cannot start through a version manager's shim.
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    variables = {**os.environ, "HOME": str(tmp_path), "PATH": path}
    codecalc = StdioServerParameters(command=sys.executable, args=["-m", "codecalc"], env=variables)
    theirs, ours = asyncio.run(script(codecalc)), asyncio.run(script(stdio))
    assert ours[0] == theirs[0]
    assert {key: (theirs[1][key], ours[1][key]) for key in ours[1]} == {
        "a variable after a restore": ("RTE", "OK"),
        "the status of exit(3)": (1, 3),
        "a variable after a timeout": ("RTE", "OK"),
    }
