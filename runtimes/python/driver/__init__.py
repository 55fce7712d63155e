"""Runs cells inside the Python guest."""

import json
import os
import signal
import sys
import traceback

import _host


def boot() -> None:
    """Prepare the interpreter, before its image is taken."""
    os.chdir("/workspace")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    import numpy  # noqa: F401


def handle() -> None:
    """Serve one request."""
    request = json.loads(_host.call(b"request\n"))
    exit_code = 0
    try:
        exec(request["code"], vars(sys.modules["__main__"]))
    except BaseException:
        traceback.print_exc()
        exit_code = 1
    sys.stdout.flush()
    _host.call(b"complete\n" + json.dumps({"exit_code": exit_code}).encode())
