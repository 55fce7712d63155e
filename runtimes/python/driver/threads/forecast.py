"""Guesses whether a thread will wait for other code.

Natively, a thread that does not wait has usually ended before its starter takes another step, so
here it runs at once. One that will sleep, or take from a queue or a pipe, runs when its starter
next waits, by which time the queue has been filled. A wrong guess gives an error or a notice.
"""

import _thread
import io
import queue
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from inspect import getattr_static
from types import CodeType, FunctionType, MethodType
from typing import Any

_WAITING_NAMES = {"is_set", "sleep", "task_done", "wait", "wait_for"}
_QUEUES = (queue.Queue, queue.SimpleQueue)
_FILES = (io.BufferedReader, io.FileIO, io.TextIOWrapper)
_READING_NAMES = {"read", "readline", "readlines"}
_LOCKS = (_thread.LockType, _thread.RLock)


def may_wait(thread: Any) -> bool:
    """Whether the thread's function, or one of its module that it names, looks as if it waits."""
    given = [thread, *thread._args, *thread._kwargs.values()]
    target = thread._target or thread.run
    while isinstance(target, partial):
        given += [*target.args, *target.keywords.values()]
        target = target.func
    if isinstance(target, MethodType):
        given.append(target.__self__)
        target = target.__func__
    if isinstance(target, FunctionType):
        return _function_waits(target, given, set())
    return getattr(target, "__name__", "") in _WAITING_NAMES


def _function_waits(function: FunctionType, given: list[Any], seen: set[FunctionType]) -> bool:
    seen.add(function)
    names = {*_names_in(function.__code__)}
    if names & _WAITING_NAMES:
        return True
    variables = function.__globals__
    values: list[Any] = [*given, *_enclosed(function), *(variables.get(name) for name in names)]
    values += [
        getattr_static(value, name, None) for value in values if value is not None for name in names
    ]
    for value in values:
        kind = type(value)
        if issubclass(kind, _QUEUES) and ("get" in names or getattr(value, "maxsize", None)):
            return True
        if kind in _LOCKS and value.locked():
            return True
        if kind in _FILES and names & _READING_NAMES and not (value.closed or value.seekable()):
            return True
        is_helper = kind is FunctionType and value.__globals__ is variables and value not in seen
        if is_helper and _function_waits(value, given, seen):
            return True
    return False


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    yield from code.co_freevars
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _enclosed(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        # A variable that has no value yet raises this.
        with suppress(ValueError):
            yield cell.cell_contents
