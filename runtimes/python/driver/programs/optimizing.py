"""`python -O`. The compiler's own default is fixed, so each way of compiling is told the level."""

import __future__

import builtins
import sys
from importlib.machinery import SourceFileLoader
from inspect import CO_OPTIMIZED
from types import FrameType
from typing import Any

from .. import current, shield
from ..patching import Function, replace, wrap

_FUTURES = __future__.annotations.compiler_flag | __future__.barry_as_FLUFL.compiler_flag
"""The features that code inherits from its caller. The others are always on."""

_compile = compile


def install(level: int) -> None:
    """Make 1 or 2 the level of all that is compiled from now on."""

    def source_to_code(original: Function, *args: object, _optimize: int = -1) -> Any:
        return original(*args, _optimize=level if _optimize < 0 else _optimize)

    def compile_at_level(
        source: Any,
        filename: Any,
        mode: str,
        flags: int = 0,
        dont_inherit: bool = False,
        optimize: int = -1,
        **rest: Any,
    ) -> Any:
        flags |= 0 if dont_inherit else _futures(sys._getframe(1))
        return _compile(
            source, filename, mode, flags, True, level if optimize == -1 else optimize, **rest
        )

    wrap(SourceFileLoader, "source_to_code", source_to_code)
    replace(builtins, "compile", compile_at_level)
    for mode in ("exec", "eval"):
        replace(builtins, mode, _runner(mode, level))
    vars(builtins)["__debug__"] = False
    shield.install()
    if level > 1:
        current.notify("With python -OO, the built-in library keeps its docstrings.")


def _runner(mode: str, level: int) -> Function:
    """Stands in for `exec` or `eval`, which would now take its frame for their caller's."""
    original = getattr(builtins, mode)

    def run(source: Any, /, globals: Any = None, locals: Any = None, **rest: Any) -> Any:
        caller = sys._getframe(1)
        if globals is None:
            globals = caller.f_globals
            if locals is None:
                is_function = caller.f_code.co_flags & CO_OPTIMIZED
                locals = dict(caller.f_locals) if is_function else caller.f_locals
        if isinstance(source, (str, bytes, bytearray)):
            if mode == "eval":
                source = source.lstrip(" \t") if isinstance(source, str) else source.lstrip(b" \t")
            source = _compile(source, "<string>", mode, _futures(caller), True, level)
        return original(source, globals, locals, **rest)

    return run


def _futures(frame: FrameType) -> int:
    return frame.f_code.co_flags & _FUTURES
