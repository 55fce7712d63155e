"""Calls every tool, for the reply fields that the tools' schemas leave out."""

from typing import Any

from client import Json, Server, wait_until
from surface import Surface


def add_replies(surface: Surface, server: Server) -> set[str]:
    """Note the fields of each reply, and give the names of the tools that were called."""
    called: set[str] = set()
    common: Json = {}

    def call(tool: str, case: str = "", **arguments: Any) -> Json:
        called.add(tool)
        reply = server.attempt(tool, **common, **arguments)
        surface.add_fields(f"{tool}({case})", reply)
        for name in "ok", "verdict", "code", "exit_code", "session_state":
            surface.offers |= {f"{tool}({case}).{name} = {reply[name]}"} if name in reply else set()
        return reply

    def cell(code: str) -> Json:
        return {"language": "node", "code": code}

    for language in call("list_languages")["result"]:
        names = [language["name"], *language.get("aliases", [])]
        surface.offers |= {f"language {name}" for name in names if language["available"]}
    common["ai_session_id"] = call("start_ai_session")["ai_session_id"]
    call("ai_session_heartbeat")
    call("execute_code", **cell("const n = 1; require('fs').writeFileSync('made.txt', 'ab'); n"))
    call("execute_code", "error", **cell("throw new Error('no')"))
    call("execute_code", "exit", **cell("process.exit(3)"))
    call("execute_code", "timeout", **cell("for (;;);"), timeout=0.1)
    flood = "text = 'x'.repeat(9000); console.log(text); console.error(text); text"
    call("execute_code", "cut", **cell(flood), max_output_kb=1)
    call("execute_code", "refused", language="node")
    call("execute_code_stream", **cell("console.log(n)"))
    call("session_inspect")
    call("install_package", language="node", package="before")

    call("session_write_file", path="folder/script.js", content="console.log(1)")
    call("session_run", entry_file="folder/script.js")
    call("session_files")
    call("session_files", "page", page_size=1)
    call("session_artifacts")
    call("session_read_file", path="made.txt", max_bytes=1)
    call("session_read_file", "outside", path="../secret")
    resource = call("session_artifacts", "page", page_size=1)["artifacts"][0]["resource"]
    surface.add_fields("resources/read", server.request("resources/read", {"uri": resource}))
    call("session_delete_file", path="made.txt")

    snapshot = call("session_snapshot", "save", label="first")["snapshot_id"]
    call("session_snapshot", "list", action="list")
    call("session_snapshot", "restore", action="restore", snapshot_id=snapshot)
    call("session_snapshot", "replace", action="restore", snapshot_id=snapshot, replace=True)
    call("session_snapshot", "delete", action="delete", snapshot_id=snapshot)
    call("session_stop", session_id=call("session_fork")["session_id"], keep_files=True)
    call("session_start", language="node")
    call("session_list")

    run = call("run_submit", **cell("console.log('began'); setTimeout(() => {}, 1e6)"))["run_id"]
    wait_until(lambda: server.call("run_inspect", None, run_id=run, **common)["stdout"])
    call("run_inspect", "running", run_id=run)
    call("run_cancel", run_id=run)
    call("run_inspect", "cancelled", run_id=run)
    call("get_ai_session_status")
    call("end_ai_session", keep_files=True)
    call("get_ai_session_status", "ended")
    return called
