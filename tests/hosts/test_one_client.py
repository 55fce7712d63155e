"""What only one client does."""

import hashlib
import random
from functools import partial
from pathlib import Path

from clients import codex, converse, framework, quoted, typescript_sdk
from scripted_model import LAST_RUN, TOOL_SEARCH, Call, cell

READ_IN_PARTS = """
const { createHash } = await import("node:crypto");
const code = "import random; open('b.bin', 'wb').write(random.Random(1).randbytes(5 << 20))";
await call("execute_code", { language: "python3", code });
const hash = createHash("sha256");
for (let offset = 0; offset !== null; ) {
  const part = await call("session_read_file", { path: "b.bin", offset, max_bytes: 4 << 20 });
  hash.update(Buffer.from(part.content, "base64"));
  offset = part.next_offset;
}
console.log(hash.digest("hex"));
"""


def test_codex_finds_execute_code_by_the_words_of_the_job(tmp_path: Path) -> None:
    queries = ["execute python", "plot chart pandas", "run python code", "run javascript"]
    script = {query: Call(TOOL_SEARCH, {"query": query}) for query in queries}
    chat = converse(codex, tmp_path, script)
    found = {query: chat.received[query].tools for query in queries}
    assert all("execute_code" in tools for tools in found.values()), found


def test_langchain_with_a_server_for_each_call(tmp_path: Path) -> None:
    changes = {
        "await load_mcp_tools(cellkeep)": quoted("await client.get_tools()"),
        '"--remember"': quoted('"--session", "chat"'),
    }
    script = {
        "define": cell("x = 6"),
        "submit": cell("import time; time.sleep(40)", tool="run_submit"),
        "wait": Call("run_inspect", {"run_id": LAST_RUN, "wait": 20}),
        "use": cell("x * 7"),
    }
    chat = converse(framework("langchain-mcp-adapters", changes), tmp_path, script)
    assert chat.received["use"].reply()["result"] == "42"
    run = chat.received["wait"].reply()
    assert run["state"] == "cancelled"
    assert "server" in run["notice"]


def test_the_typescript_sdk_reads_five_megabytes(tmp_path: Path) -> None:
    chat = converse(partial(typescript_sdk, more_code=READ_IN_PARTS), tmp_path, {})
    expected = hashlib.sha256(random.Random(1).randbytes(5 << 20)).hexdigest()
    assert chat.output.split() == ["42", expected]
