"""Calls one hook of a build backend. It is a program, since each hook needs a fresh process."""

import json
import pkgutil
import sys
import traceback
import warnings
from pathlib import Path


def main(backend_name: str, hook: str, answer: str, *arguments: str) -> None:
    """Write what the hook returns, as JSON, to the file `answer`."""
    # Compiling a backend takes longer than most builds, so the next hook gets its bytecode.
    sys.dont_write_bytecode, sys.pycache_prefix = False, "/tmp/bytecode"
    # Old projects draw pages of deprecation warnings, which would crowd out an error.
    warnings.simplefilter("ignore")
    try:
        backend = pkgutil.resolve_name(backend_name if ":" in backend_name else f"{backend_name}:")
        is_left_out = hook.startswith("get_requires") and not hasattr(backend, hook)
        value = [] if is_left_out else getattr(backend, hook)(*arguments)
    except Exception as error:  # noqa: BLE001 - a project's build can raise anything.
        # Without the advice that a cell would get, which is not true of a build.
        traceback.print_exception(error, limit=-2)
        sys.exit(1)
    Path(answer).write_text(json.dumps(value))


if __name__ == "__main__":
    main(*sys.argv[1:])
