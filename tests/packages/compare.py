"""Installs popular packages by name, runs a cell with each, and compares it with a native run.

Each package gets a new session. The native run has the versions that the session chose.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from hashlib import sha256
from pathlib import Path
from typing import Any

from mcp_stdio import Server
from sweep.interpreters import native_python

HERE = Path(__file__).resolve().parent
LANGUAGES = ("python3", "node")
LEAST_PACKAGES = 100
LEAST_MATCHING = 0.95
CELL_SECONDS = 120
# The sandbox's locale and time zone.
ENVIRONMENT = {"TZ": "UTC", "LANG": "C.UTF-8", "LC_ALL": "C.UTF-8", "MPLBACKEND": "agg"}


class Verdict(Enum):
    MATCHES = "match"
    REFUSED = "are refused by the installer"
    FAILS = "fail with an error"
    DIFFERS = "print something else, with no error"
    BROKEN = "fail only natively"


@dataclass(frozen=True)
class Case:
    language: str
    package: str
    code: str


def cases(language: str, only: list[str]) -> list[Case]:
    cells = tomllib.loads((HERE / f"{language}.toml").read_text(encoding="utf-8"))
    return [Case(language, *cell) for cell in cells.items() if not only or cell[0] in only]


def run_natively(case: Case, reply: dict[str, Any], python: str, folder: Path) -> str:
    """Install what the reply names, and give what the cell prints."""
    if case.language == "node":
        install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", "."]
        install.append(f"{case.package}@{reply['version']}")
        command = ["node", "cell.mjs"]
        start = 'import { createRequire } from "module";\n'
        start += "const require = createRequire(import.meta.url);\n"
    else:
        install = [python, "-m", "pip", "install", "--no-deps", "--no-compile", "--target", "lib"]
        install += [f"{each['name']}=={each['version']}" for each in reply["installed"]]
        command, start = [python, "-B", "cell.py"], ""
    (folder / command[-1]).write_text(start + case.code, encoding="utf-8")
    environment = os.environ | ENVIRONMENT | {"PYTHONPATH": str(folder / "lib")}
    for step in (install, command):
        ran = subprocess.run(
            step, cwd=folder, env=environment, capture_output=True, check=True, encoding="utf-8"
        )
    return ran.stdout


def native_output(case: Case, reply: dict[str, Any], python: str, cache: Path) -> str:
    """The output is kept for as long as the cell and the versions stay the same."""
    kept = cache / sha256(json.dumps([case.code, reply["installed"]]).encode()).hexdigest()
    if not kept.exists():
        with tempfile.TemporaryDirectory() as folder:
            kept.write_bytes(run_natively(case, reply, python, Path(folder)).encode())
    return kept.read_bytes().decode()


def judge(server: Server, case: Case, python: str, cache: Path) -> tuple[Verdict, str]:
    session = server.call("session_start", language=case.language)["session_id"]
    given = {"session_id": session, "language": case.language}
    try:
        reply = server.call("install_package", package=case.package, **given)
        if not reply["ok"]:
            return Verdict.REFUSED, reply["error"]
        ran = server.call("execute_code", code=case.code, timeout=CELL_SECONDS, **given)
    finally:
        server.call("session_stop", session_id=session)
    if not ran["ok"]:
        return Verdict.FAILS, f"{reply['version']}\n{str(ran.get('stderr', ran))[-900:]}"
    try:
        expected = native_output(case, reply, python, cache)
    except subprocess.CalledProcessError as error:
        return Verdict.BROKEN, error.stderr[-600:]
    if ran["stdout"] != expected or not expected:
        return Verdict.DIFFERS, f"{reply['version']}\nhere:   {ran['stdout']}native: {expected}"
    return Verdict.MATCHES, reply["version"]


def compare(cellkeep: str, language: str, only: list[str], folder: Path) -> bool:
    """Print each package's verdict, and tell whether enough of them match."""
    python = native_python(folder) if language == "python3" else ""
    state, cache = folder / "state", folder / "native"
    cache.mkdir(exist_ok=True)
    shutil.rmtree(state, ignore_errors=True)
    server = Server([cellkeep, "serve", "--allow-install"], CELLKEEP_STATE=str(state))
    counts = Counter[Verdict]()
    for case in cases(language, only):
        verdict, detail = judge(server, case, python, cache)
        counts[verdict] += 1
        print(f"{verdict.name:8} {case.package} {detail}".replace("\n", "\n    "), flush=True)
    server.close()
    shutil.rmtree(state)
    total = counts.total()
    print(f"{language}: of {total},", ", ".join(f"{n} {v.value}" for v, n in counts.items()))
    is_enough = counts[Verdict.MATCHES] >= LEAST_MATCHING * total
    is_whole = bool(only) or total >= LEAST_PACKAGES
    return is_enough and is_whole and not counts[Verdict.DIFFERS] and not counts[Verdict.BROKEN]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cellkeep", help="the binary")
    parser.add_argument("folder", type=Path, help="where to keep the native Python and its output")
    parser.add_argument("--language", choices=LANGUAGES, help="compare only this language")
    parser.add_argument("--only", nargs="+", default=[], help="compare only these packages")
    given = parser.parse_args()
    folder = given.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    languages = [given.language] if given.language else LANGUAGES
    passed = [compare(given.cellkeep, language, given.only, folder) for language in languages]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
