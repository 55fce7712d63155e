"""Serves one request from the host: the protocol's guest side."""

import gc
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from . import (
    cells,
    current,
    errors,
    figures,
    host,
    imports,
    interrupts,
    programs,
    reserve,
    scripts,
    sql,
    streams,
)
from . import variables as variable_list
from .compat import permissions
from .formats.zstd import files as zstd_files
from .ipython import package, showing
from .processes import popen
from .threads import scheduler

# The host shows at most 1 MiB of a result, from its two ends.
_LONGEST_RESULT = 4 << 20

_TWISTER_WORDS = 624
_numpy_generator = np.random.get_bit_generator()

Completion = dict[str, Any]

_PLAIN_SUCCESS: Completion = {"exit_code": 0}
_PLAIN_SUCCESS_JSON = host.to_json(_PLAIN_SUCCESS)


def handle() -> None:
    """Fetch a request, serve it, and send its completion."""
    interrupts.forget()
    host.call("complete", serve(host.call("request")))


def serve(encoded: bytes) -> bytes:
    """Serve a request, and give its completion. Both are JSON."""
    request = host.from_json(encoded)
    current.number += 1
    if "seed" in request:
        _reseed(bytes.fromhex(request["seed"]))
    completion: Completion = {"exit_code": 0}
    if request["task"] == "program":
        _serve_program(request["command"], completion)
    else:
        streams.begin()
        (_serve_sql if request.get("language") == "sqlite" else _serve_python)(request, completion)
        streams.mend()
    _sync_files()
    showing.finish()
    permissions.report_mask()
    if current.notices:
        completion["notices"] = current.notices.copy()
        current.notices.clear()
    return _PLAIN_SUCCESS_JSON if completion == _PLAIN_SUCCESS else host.to_json(completion)


def _serve_python(request: dict[str, Any], completion: Completion) -> None:
    def cell() -> None:
        package.yield_to_installed()
        imports.reload_edited()
        if (result := cells.run_cell(request["code"])) is not None:
            completion.update(_shorten(result))

    def inspect() -> None:
        completion["variables"] = variable_list.describe(cells.namespace)

    _sync_files()
    match request["task"]:
        case "cell":
            _attempt(cell, completion)
            _end_threads(completion)
            _send_figures(completion)
            if zstd_files.writers:
                _attempt(zstd_files.end_cell, completion)
            for ending in current.cell_endings:
                _attempt(ending, completion)
            popen.end_cell()
            imports.report_edited()
            package.report_ignored_setting()
        case "file":
            path, arguments = request["path"], request.get("args", [])
            _attempt(lambda: scripts.run_file(path, arguments), completion)
            _end_threads(completion)
            _send_figures(completion)
            _attempt(scripts.finish_file, completion)
        case "inspect":
            _attempt(inspect, completion)
        case task:
            streams.write_error(f"This session's Python runtime is too old for {task!r}.\n")
            completion["exit_code"] = 1


def _serve_program(command: str, completion: Completion) -> None:
    def finish() -> None:
        completion["exit_code"] = programs.finish(completion["exit_code"])

    _attempt(lambda: programs.run(command), completion)
    _end_threads(completion)
    _send_figures(completion)
    _attempt(finish, completion)


def _serve_sql(request: dict[str, Any], completion: Completion) -> None:
    _attempt(lambda: completion.update(sql.serve(request)), completion)


def _end_threads(completion: Completion) -> None:
    if scheduler.has_threads():
        _attempt(scheduler.finish, completion)
        scheduler.forget()


def _sync_files() -> None:
    """Not through `_attempt`, since changes must be saved after a timeout too."""
    try:
        current.sync_files()
    except MemoryError:
        current.notify("There was no memory to bring an mmap or a memmap and its file in step.")


def _send_figures(completion: Completion) -> None:
    if figures.any_open():
        _attempt(figures.show_open, completion)
        # After an interrupt there is no time to draw them, and they are not the next cell's.
        figures.drop_open()


def _attempt(work: Callable[[], object], completion: Completion) -> None:
    """Do one interruptible step of a request, and report its failure if it fails."""
    if interrupts.requested and completion["exit_code"]:
        return
    error = interrupts.run(work)
    if error is None:
        return
    if issubclass(type(error), MemoryError):
        reserve.release()
    streams.mend()
    try:
        completion["exit_code"] = completion["exit_code"] or errors.exit_code(error)
        if errors.is_out_of_memory(error):
            completion["out_of_memory"] = True
        streams.write_error(errors.describe(error))
    except BaseException:  # noqa: BLE001 - the error's own methods can raise anything.
        streams.write_error(f"{type(error).__name__} (its traceback could not be printed)\n")
        completion["exit_code"] = completion["exit_code"] or 1
    # Its frames hold the failed cell's locals, which may be what filled the memory.
    BaseException.with_traceback(error, None)
    del error
    if "out_of_memory" in completion:
        gc.collect()


def _shorten(text: str) -> Completion:
    if len(text) <= _LONGEST_RESULT:
        return {"result": text}
    half = _LONGEST_RESULT // 2
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    return {"result": text[:half] + text[-half:], "result_bytes": size}


def _reseed(seed: bytes) -> None:
    """Every copy of the image has the same generators until this is called."""
    random.seed(int.from_bytes(seed))
    # `np.random.seed` runs enough of numpy to slow each session's first cell.
    key = memoryview(random.randbytes(4 * _TWISTER_WORDS)).cast("I")
    state = {"key": key, "pos": _TWISTER_WORDS}
    _numpy_generator.state = {"bit_generator": "MT19937", "state": state}
