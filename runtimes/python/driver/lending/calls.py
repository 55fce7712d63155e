"""Calls of the services that reach out of the sandbox. Any number of them may be awaited."""

import asyncio

from .. import current, services
from ..services import Answer, ServiceError

_MOST_SUBMITTED = 48
"""The host takes 64, and other services need some."""
_RETRY_SECONDS = 0.01


def call(service: str, header: object, *body: bytes | memoryview) -> Answer:
    """Call a service, and wait for its answer."""
    try:
        return services.call(service, header, *body)
    except ServiceError as error:
        raise _own_kind(error) from None


async def submit(service: str, header: object, *body: bytes | memoryview) -> Answer:
    """Call a service when its turn comes, and let other tasks run until it answers."""
    cell = current.number
    async with semaphore(asyncio.get_running_loop(), _MOST_SUBMITTED):
        while cell == current.number:
            try:
                return await services.submit(service, header, *body)
            except ServiceError as error:
                if error.code == "ERR_NO_SUCH_CALL":
                    raise _left_over("may have taken effect") from None
                if error.code != "ERR_TOO_MANY_CALLS":
                    raise _own_kind(error) from None
            # Nothing was sent. Calls that have just been cancelled still count for a moment.
            await asyncio.sleep(_RETRY_SECONDS)
    raise _left_over("was not sent")


def semaphore(owner: object, size: int) -> asyncio.Semaphore:
    """The owner's semaphore for the running loop, since one cannot serve two loops."""
    loop = asyncio.get_running_loop()
    kept: tuple[object, asyncio.Semaphore] | None = vars(owner).get("_cellkeep_semaphore")
    if kept is None or kept[0] is not loop:
        kept = vars(owner)["_cellkeep_semaphore"] = loop, asyncio.Semaphore(size)
    return kept[1]


def _own_kind(error: ServiceError) -> Exception:
    return MemoryError(str(error)) if error.code == "ERR_OUT_OF_MEMORY" else error


def _left_over(effect: str) -> ServiceError:
    message = f"The call ended with the cell that made it, and {effect}. Await it in that cell."
    return ServiceError(message, "ERR_NO_SUCH_CALL")
