"""Turns what a cell raised into an exit code and a traceback of the user's own lines."""

import re
import sys
import traceback
import warnings
from collections.abc import Iterator
from itertools import dropwhile

from . import advice, layout, sources
from .patching import Function, replace, wrap

# Python adds this to a failed import. There is no site-packages here for it to be true of.
_SITE_HINT = re.compile(r"\. Site initialization is disabled.*")


def install() -> None:
    """Keep the driver's lines out of warnings too."""
    wrap(warnings, "formatwarning", _format_warning)
    # No file can be an extension module here, and the search fails if `sys.path` has no folder.
    replace(traceback, "_find_incompatible_extension_module", lambda _: None)


def exit_code(error: BaseException) -> int:
    """The status that `python` would exit with."""
    if not isinstance(error, SystemExit):
        return 1
    if error.code is None:
        return 0
    return error.code & 0xFF if isinstance(error.code, int) else 1


def is_out_of_memory(error: BaseException) -> bool:
    """Whether an allocation failed, even if a library then raised something else."""
    seen: set[int] = set()
    pending: list[BaseException | None] = [error]
    while pending:
        link = pending.pop()
        if link is None or id(link) in seen:
            continue
        seen.add(id(link))
        # pandas' CSV parser reports a failed allocation in its own words.
        in_parser = type(link).__name__ == "ParserError" and "out of memory" in str(link)
        if isinstance(link, MemoryError) or in_parser:
            return True
        pending += [link.__cause__, link.__context__]
        if isinstance(link, BaseExceptionGroup):
            pending += link.exceptions
    return False


def describe(error: BaseException) -> str:
    """What `python` would print on standard error, and advice if the sandbox is the cause."""
    if isinstance(error, SystemExit):
        return "" if error.code is None or isinstance(error.code, int) else f"{error.code}\n"
    sources.republish()
    report = traceback.TracebackException.from_exception(error, compact=True, lookup_lines=False)
    for part in _parts(report):
        # What comes before the user's first line is the driver, or the event loop that it ran.
        frames = dropwhile(_is_in_library, part.stack) if part is report else part.stack
        part.stack[:] = [frame for frame in frames if not frame.filename.startswith(layout.DRIVER)]
    return _SITE_HINT.sub("", "".join(report.format())) + advice.on(error)


def _format_warning(
    original: Function, message: object, category: type, file: str, number: int, line: object = None
) -> str:
    """A library blames its caller, which is the driver when that wraps it or draws a figure."""
    if file.startswith(layout.DRIVER):
        for frame, frames_line in traceback.walk_stack(sys._getframe()):
            if not frame.f_code.co_filename.startswith(layout.LIBRARY):
                file, number, line = frame.f_code.co_filename, frames_line, None
                break
        else:
            return f"{category.__name__}: {message}\n"
    return str(original(message, category, file, number, line))


def _is_in_library(frame: traceback.FrameSummary) -> bool:
    return frame.filename.startswith(layout.LIBRARY)


def _parts(report: traceback.TracebackException) -> Iterator[traceback.TracebackException]:
    pending = [report]
    while pending:
        part = pending.pop()
        yield part
        pending.extend(filter(None, (part.__cause__, part.__context__, *(part.exceptions or ()))))
