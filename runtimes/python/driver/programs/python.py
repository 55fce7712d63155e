"""The `python` command."""

import atexit
import builtins
import gc
import linecache
import marshal
import os
import runpy
import sys
import textwrap
import zipfile
from contextlib import suppress
from importlib.machinery import BuiltinImporter, SourceFileLoader, SourcelessFileLoader
from importlib.util import MAGIC_NUMBER
from signal import SIGINT
from types import CodeType, ModuleType
from typing import Any

from .. import layout, scripts, streams
from ..processes import signals
from . import pip, settings
from .options import USAGE, Options

_FLUSH_FAILED = 120
_BYTECODE_HEADER = 16
_END_OF_ZIP = b"PK\5\6"
_NO_ENVIRONMENTS = (
    "venv is not available in this sandbox, and is not needed: `pip install` adds a package to "
    "this session alone."
)

_run_module = vars(runpy)["_run_module_as_main"]
_was_interrupted = False


def main(words: list[str]) -> None:
    """Run the program that the arguments name."""
    options = Options(words)
    if "h" in options.switches or "?" in options.switches:
        print(USAGE, end="")
    elif "V" in options.switches:
        print("Python", sys.version if options.switches["V"] > 1 else sys.version.split()[0])
    elif options.module == "pip":
        pip.main(options.argv[1:])
    elif options.module in ("venv", "ensurepip"):
        raise SystemExit(_NO_ENVIRONMENTS)
    else:
        settings.apply(options)
        sys.argv = options.argv
        _run_with_hook(options)


def finish(status: int) -> int:
    """Exit as the interpreter does, and give the status, which a failure to write can change."""
    atexit._run_exitfuncs()
    is_written = streams.flush_at_exit()
    # Finalisers may still write to the files, which this list keeps open meanwhile.
    files = scripts.open_files()
    sys.modules.pop("__main__", None)
    gc.collect()
    scripts.close(files)
    streams.flush()
    if _was_interrupted:
        signals.die_of(SIGINT)
    return status if is_written else _FLUSH_FAILED


def _run_with_hook(options: Options) -> None:
    global _was_interrupted
    try:
        scripts.run_main(_run, options)
    except SystemExit:
        raise
    except BaseException as error:
        _was_interrupted = isinstance(error, KeyboardInterrupt)
        if sys.excepthook is sys.__excepthook__:
            raise
        trace = error.__traceback__
        while trace and trace.tb_frame.f_code.co_filename.startswith(layout.DRIVER):
            trace = trace.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        raise SystemExit(1) from None


def _run(options: Options) -> None:
    # Not the image's own, which is immortal and so could not finalise its variables.
    sys.modules["__main__"] = module = ModuleType("__main__")
    namespace = vars(module)
    namespace.update(__builtins__=builtins, __loader__=BuiltinImporter)
    if options.command is not None:
        _search_first("")
        _run_command(options.command, namespace)
    elif options.module is not None:
        _search_first(os.getcwd())
        _run_module(options.module)
    elif sys.argv[0] in ("", "-"):
        _search_first("")
        namespace["__file__"] = "<stdin>"
        _run_then_flush(
            _compile(sys.stdin.buffer.read() if sys.stdin else b"", "<stdin>"), namespace
        )
    else:
        _run_path(os.path.join(os.getcwd(), sys.argv[0]), namespace, "x" in options.switches)


def _search_first(folder: str) -> None:
    if not sys.flags.safe_path:
        settings.search_first(folder)


def _compile(source: str | bytes, name: str) -> CodeType:
    return compile(source, name, "exec", dont_inherit=True, optimize=min(sys.flags.optimize, 2))


def _run_command(source: str, namespace: dict[str, Any]) -> None:
    if source.lstrip("\n").startswith((" ", "\t")):
        source = textwrap.dedent(source)
    code = _compile(source + "\n", "<string>")
    vars(linecache)["_register_code"](code, source, "<string>")
    eval(code, namespace)


def _run_path(path: str, namespace: dict[str, Any], skips_a_line: bool) -> None:
    source = None if os.path.isdir(path) else _read(path)
    if source is None or (_END_OF_ZIP in source and zipfile.is_zipfile(path)):
        settings.search_first(path.removesuffix("/."))
        _run_module("__main__", False)
        return
    _search_first(os.path.dirname(os.path.realpath(path)))
    is_compiled = source.startswith(MAGIC_NUMBER)
    loader = SourcelessFileLoader if is_compiled else SourceFileLoader
    namespace.update(__file__=path, __loader__=loader("__main__", path))
    if is_compiled:
        code = marshal.loads(source[_BYTECODE_HEADER:])
    else:
        code = _compile(b"\n" + source.partition(b"\n")[2] if skips_a_line else source, path)
    _run_then_flush(code, namespace)


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        cause = f"[Errno {error.errno}] {error.strerror}"
        streams.write_error(f"{sys.orig_argv[0]}: can't open file {path!r}: {cause}\n")
        raise SystemExit(2) from None


def _run_then_flush(code: CodeType, namespace: dict[str, Any]) -> None:
    """A file's output comes before its traceback. That of `-c` and `-m` does not."""
    try:
        eval(code, namespace)
    finally:
        for name in ("stderr", "stdout"):
            with suppress(Exception):
                getattr(sys, name).flush()
