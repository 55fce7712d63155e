"""Takes a build as far as it can go with the packages that are there.

Only the host can fetch packages. So a round that lacks some names them, and the host runs another
round in a new interpreter, with the same files, once it has installed them.
"""

import json
import sys
from pathlib import Path
from typing import Any

from . import backend, editable, project
from .project import BuildError

_ARCHIVE = Path("/workspace/archive")
_WHEEL = Path("/workspace/wheel")
_SOURCE = Path("/tmp/source")
_UNTOUCHED = Path("/tmp/untouched")
_OUTPUT = Path("/tmp/output")
_DYNAMIC_REQUIRES = Path("/tmp/requires.json")
_LACKS_PKG_RESOURCES = "No module named 'pkg_resources'"
_WITH_PKG_RESOURCES = "setuptools<81"
"""Many a `setup.py` imports that module, which later versions have dropped."""


def main() -> None:
    """Read the host's order from standard input, and print how the round ended. Both are JSON."""
    order = json.load(sys.stdin)
    outcome: object
    try:
        missing = _advance(order)
        outcome = {"needs": missing} if missing else "built"
    except backend.NeedsCompilerError:
        outcome = "needs_compiler"
    except (BuildError, OSError) as error:
        can_retry = _LACKS_PKG_RESOURCES in str(error) and _WITH_PKG_RESOURCES not in order["given"]
        outcome = {"needs": [_WITH_PKG_RESOURCES]} if can_retry else {"failed": str(error)}
    print(json.dumps(outcome))


def _advance(order: dict[str, Any]) -> list[str]:
    """Gives the requirements that the build is waiting for, or none if it has left its wheel."""
    given, variables = set(order["given"]), order["options"]["variables"]
    if not _SOURCE.exists():
        project.unpack(_ARCHIVE, _SOURCE)
    source = project.read(_SOURCE)
    backend.refuse_if_compiling(source)
    if not given.issuperset(source.requires):
        return source.requires

    if not _DYNAMIC_REQUIRES.exists():
        asked = backend.call(source, variables, "get_requires_for_build_wheel")
        _DYNAMIC_REQUIRES.write_text(json.dumps(project.strings(asked, "what its build asks for")))
    dynamic: list[str] = json.loads(_DYNAMIC_REQUIRES.read_text())
    if not given.issuperset(dynamic):
        return dynamic

    _OUTPUT.mkdir(exist_ok=True)
    wheel = _OUTPUT / str(backend.call(source, variables, "build_wheel", str(_OUTPUT)))
    if not wheel.is_file():
        raise BuildError("its build made no wheel")
    if original := order["options"]["editable_at"]:
        # The build may have added modules to its own copy, which the user's folder lacks.
        project.unpack(_ARCHIVE, _UNTOUCHED)
        editable.convert(wheel, _WHEEL, project.read(_UNTOUCHED).folder, original)
    else:
        wheel.move(_WHEEL)
    return []
