"""The `sqlite` language: one lasting connection, driven as the sqlite3 shell drives it."""

from typing import Any

from .. import reserve
from .script import ScriptError, report, run
from .shell import Shell

_shell = Shell()


def serve(request: dict[str, Any]) -> dict[str, Any]:
    """Serve a request, and return the fields of its completion."""
    if request["task"] == "inspect":
        return {"variables": _shell.describe_tables()}
    if request["task"] == "file":
        with open(request["path"], encoding="utf-8-sig") as file:
            script = file.read()
    else:
        script = request["code"]
    _shell.has_failed = False
    try:
        _run_with_reserve(script)
    except ScriptError as error:
        report(error)
        return {"exit_code": 1, "out_of_memory": isinstance(error.__context__, MemoryError)}
    finally:
        _shell.report_open_transaction()
    return {"exit_code": int(_shell.has_failed)}


def _run_with_reserve(script: str) -> None:
    reserve.hold()
    try:
        run(_shell, script)
    finally:
        reserve.release_if_needed()
