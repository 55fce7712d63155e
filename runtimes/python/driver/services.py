"""Calls the services in `src/services`. A request and an answer have a JSON header and a body."""

import asyncio
import itertools
import math
from typing import Any, NamedTuple

from . import host


class Answer(NamedTuple):
    """What a service gives."""

    header: Any
    body: memoryview


class ServiceError(OSError):
    """A service gave no answer. `code` names the cause."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


# It counts on from cell to cell, so a task that outlives its cell cannot get another's answer.
_ids = itertools.count(1)
_awaited: dict[int, asyncio.Future[None]] = {}


def call(service: str, header: object, *body: bytes | memoryview) -> Answer:
    """Call a service, and wait for its answer."""
    return _send(f"call {service}", host.to_json(header), b"\n", *body)


async def submit(service: str, header: object, *body: bytes | memoryview) -> Answer:
    """Call a service, and let other tasks and timers run until it answers."""
    number = next(_ids)
    _send(f"submit {number} {service}", host.to_json(header), b"\n", *body)
    _awaited[number] = asyncio.get_running_loop().create_future()
    try:
        await _awaited[number]
    except BaseException:
        _send(f"cancel {number}")
        raise
    finally:
        del _awaited[number]
    return _send(f"collect {number}")


def is_awaited() -> bool:
    """Whether the running loop has a call under way."""
    return bool(_awaited and _numbers())


def wait(timeout: float | None) -> None:
    """Wake the running loop's tasks whose calls have been answered, waiting for one if need be."""
    _wait(_numbers(), timeout)


def wait_beside(service: str, header: object, timeout: float | None) -> Any:
    """As `wait`, but one more call can end it. Gives the header of that one's answer, or `None`."""
    number = next(_ids)
    _send(f"submit {number} {service}", host.to_json(header), b"\n")
    is_answered = False
    try:
        is_answered = number in _wait([number, *_numbers()], timeout)
    finally:
        answer = _send(f"{'collect' if is_answered else 'cancel'} {number}")
    return answer.header


def _numbers() -> list[int]:
    loop = asyncio.get_running_loop()
    waiting = _awaited.items()
    return [number for number, future in waiting if future.get_loop() is loop and not future.done()]


def _wait(numbers: list[int], timeout: float | None) -> list[int]:
    seconds = math.inf if timeout is None else timeout
    ready: list[int] = _send(f"wait {seconds} {' '.join(map(str, numbers))}").header
    for number in ready:
        if number in _awaited:
            _awaited[number].set_result(None)
    return ready


def _send(first_line: str, *payload: bytes | memoryview) -> Answer:
    answer = host.call(first_line, *payload)
    end = answer.index(b"\n")
    fields = host.from_json(answer[:end])
    if "error" in fields:
        raise ServiceError(fields["error"], fields["code"])
    return Answer(fields["header"], memoryview(answer)[end + 1 :])
