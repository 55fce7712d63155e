"""The text of cells, kept for tracebacks and `inspect` for as long as any of their code lives."""

import linecache
import sys
import weakref
from collections.abc import Iterable, Iterator
from types import CodeType

# The compiler interns a file's name. Done here, it spares each cell a page of a vast shared table.
_FIRST_NAMES = tuple(sys.intern(f"<cell {number}>") for number in range(2000))

_cells = 0
_kept: dict[str, tuple[str, list[weakref.ref[CodeType]]]] = {}
_maybe_unused: set[str] = set()


def next_name() -> str:
    """The file name of a new cell."""
    global _cells
    _cells += 1
    return _FIRST_NAMES[_cells] if _cells < len(_FIRST_NAMES) else f"<cell {_cells}>"


def restart_numbering() -> None:
    """Make the next cell the first."""
    global _cells
    _cells = 0
    _forget_unused()


def keep(name: str, source: str, compiled: Iterable[CodeType]) -> None:
    """Make `source` the text of the file `name` until nothing compiled from it is left."""
    _forget_unused()
    _kept[name] = (source, _watch(name, compiled))
    _maybe_unused.add(name)
    _publish(name, source)


def keep_for(name: str, compiled: Iterable[CodeType]) -> None:
    """Keep a cell's text also for code that was compiled from a part of it later."""
    if name in _kept:
        references = _kept[name][1]
        references[:] = [alive for alive in references if alive()] + _watch(name, compiled)


def republish() -> None:
    """Undo `linecache.clearcache`, which cannot read a cell back from disk."""
    for name, (source, _) in _kept.items():
        if name not in linecache.cache:
            _publish(name, source)


def lines_of(source: str) -> list[str]:
    """Split as the compiler does: `str.splitlines` also splits at form feeds and U+2028."""
    return [line + "\n" for line in source.replace("\r\n", "\n").replace("\r", "\n").split("\n")]


def _watch(name: str, compiled: Iterable[CodeType]) -> list[weakref.ref[CodeType]]:
    return [weakref.ref(code, lambda _: _maybe_unused.add(name)) for code in _with_nested(compiled)]


def _publish(name: str, source: str) -> None:
    linecache.cache[name] = (len(source), None, lines_of(source), name)


def _forget_unused() -> None:
    while _maybe_unused:
        name = _maybe_unused.pop()
        if name in _kept and all(reference() is None for reference in _kept[name][1]):
            del _kept[name]
            linecache.cache.pop(name, None)


def _with_nested(compiled: Iterable[CodeType]) -> Iterator[CodeType]:
    pending = list(compiled)
    while pending:
        code = pending.pop()
        yield code
        pending.extend(constant for constant in code.co_consts if isinstance(constant, CodeType))
