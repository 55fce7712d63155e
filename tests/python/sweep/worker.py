"""Runs in either interpreter. Reads one JSON request a line, and writes one JSON answer a line."""

import contextlib
import copy
import importlib
import io
import json
import re
import signal
import sys
import time
import warnings
from typing import Any, NoReturn

import numpy as np

from sweep import catalogue, digests, inputs

_NATIVE_MEMORY = 3 << 30
_IS_NATIVE = sys.platform != "wasi"


class _TooSlow(BaseException):
    """Not an `Exception`, which a library might catch."""


def _give_up(*_signal: object) -> NoReturn:
    raise _TooSlow


def _names(expression: str, rows: int) -> dict[str, Any]:
    """The modules and inputs that an expression names. Inputs are copied, as a call may write."""
    words = set(re.findall(r"(?<![\w.])\w+", expression))
    data = inputs.of_size(rows)
    return {
        **{word: copy.deepcopy(data[word]) for word in words & data.keys()},
        **{
            word: importlib.import_module(catalogue.MODULES[word])
            for word in words & catalogue.MODULES.keys()
        },
    }


def _evaluate(expression: str, rows: int, seconds: float) -> dict[str, Any]:
    names = _names(expression, rows)
    np.random.seed(0)
    start = time.process_time()
    try:
        # The sandbox has no timer. It gets only the calls that native Python ended in time.
        if _IS_NATIVE:
            signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            result = digests.digest(eval(expression, names))
        finally:
            if _IS_NATIVE:
                signal.setitimer(signal.ITIMER_PROF, 0)
    except _TooSlow:
        return {"error": "too slow"}
    except Exception as error:  # noqa: BLE001 - any failure is an answer.
        return {"error": f"{type(error).__name__}: {error}"[:200]}
    return {"result": result, "seconds": time.process_time() - start}


def _serve() -> None:
    warnings.simplefilter("ignore")
    if _IS_NATIVE:
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_NATIVE_MEMORY, _NATIVE_MEMORY))
        signal.signal(signal.SIGPROF, _give_up)
    for line in sys.stdin:
        request = json.loads(line)
        with contextlib.redirect_stdout(io.StringIO()):
            answer = _evaluate(**request) if "expression" in request else catalogue.of(**request)
        # Compiled code may print too, so an answer starts a line and has a mark.
        print("\nanswer", json.dumps(answer), flush=True)


_serve()
