"""What a thread has of its own: its number, its locals, the locks that it owns, and its loop.

The interpreter keeps one of each, so they are exchanged around a thread's run.
"""

import _thread
import asyncio
import itertools
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Self
from weakref import WeakSet, WeakValueDictionary

from .. import slots
from ..patching import Function, replace, wrap

_module = vars(threading)
_ident = _thread.get_ident()
_unused_idents = itertools.count(_ident + 1)
_NO_ONE = next(_unused_idents)
_OWNER_OFFSET = 16
"""Where a recursive lock keeps its owner's number, in the pinned build."""

_locks: WeakSet[Any] = WeakSet()
# By their addresses, since a subclass may not be hashable.
_locals: WeakValueDictionary[int, Any] = WeakValueDictionary()


class local(_thread._local):
    """A class that represents thread-local data."""

    __module__ = "_thread"
    __slots__ = ("_cellkeep_arguments",)
    _cellkeep_arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, /, *args: Any, **kwargs: Any) -> Self:
        made = super().__new__(cls, *args, **kwargs)
        object.__setattr__(made, "_cellkeep_arguments", (args, kwargs))
        _locals[id(made)] = made
        return made


def install() -> None:
    """Keep track of the locals and the recursive locks that are made from now on."""
    lock = _thread.RLock()
    with lock:
        assert slots.words_at(id(lock) + _OWNER_OFFSET, 1)[0] == _ident
    _module["local"] = local
    wrap(threading, "RLock", _remember_lock)
    replace(_thread, "get_ident", lambda: _ident)
    _module["get_ident"] = _thread.get_ident


def _remember_lock(make: Function) -> Any:
    lock = make()
    _locks.add(lock)
    return lock


def enrol(thread: Any) -> None:
    """Give a thread its number, and list it among those that are alive."""
    thread._ident = next(_unused_idents)
    _module["_active"][thread._ident] = thread


def strike_off(thread: Any) -> None:
    """Undo `enrol`, but for the number."""
    _module["_active"].pop(thread._ident, None)


@contextmanager
def of(thread: Any) -> Iterator[None]:
    """Be `thread` for the length of the block."""
    with ExitStack() as undo:
        undo.callback(_set_ident, _ident)
        _set_ident(thread._ident)
        _hide_loop(undo)
        held = [lock for lock in _locks if lock._is_owned()]
        for lock in held:
            _disown(lock, undo)
        undo.callback(_restore_locals, _empty_locals())
        yield


def _set_ident(ident: int) -> None:
    global _ident
    _ident = ident


def _hide_loop(undo: ExitStack) -> None:
    if loop := asyncio._get_running_loop():
        swap_task = partial(vars(asyncio.tasks)["_swap_current_task"], loop)
        undo.callback(swap_task, swap_task(None))
        undo.callback(asyncio._set_running_loop, loop)
        asyncio._set_running_loop(None)
    policy = vars(asyncio.events)["_get_event_loop_policy"]()
    undo.callback(setattr, policy, "_local", policy._local)
    policy._local = type(policy._local)()


def _disown(lock: Any, undo: ExitStack) -> None:
    """A recursive lock compares its owner with the real thread, so it is given another owner."""
    owner = slots.words_at(id(lock) + _OWNER_OFFSET, 1)
    undo.callback(owner.__setitem__, 0, owner[0])
    owner[0] = _NO_ONE


def _contents(found: Any) -> dict[str, Any]:
    contents: dict[str, Any] = _thread._local.__getattribute__(found, "__dict__")
    return contents


def _start_afresh(found: Any) -> None:
    _contents(found).clear()
    if type(found).__init__ is not object.__init__:
        args, kwargs = object.__getattribute__(found, "_cellkeep_arguments")
        type(found).__init__(found, *args, **kwargs)


def _empty_locals() -> dict[int, tuple[Any, dict[str, Any]]]:
    saved = {key: (found, _contents(found).copy()) for key, found in _locals.items()}
    for found, _ in saved.values():
        _start_afresh(found)
    return saved


def _restore_locals(saved: dict[int, tuple[Any, dict[str, Any]]]) -> None:
    for key, found in list(_locals.items()):
        if key in saved:
            _contents(found).clear()
            _contents(found).update(saved[key][1])
        else:
            _start_afresh(found)
