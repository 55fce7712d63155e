"""asyncio without sockets: the loop waits only for time to pass and for services to answer."""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, NoReturn

from .. import services
from . import refusals

_ROUNDS_TO_UNWIND = 20


class _Selector:
    def select(self, timeout: float | None) -> list[object]:
        if services.wait(timeout):
            return []
        if timeout is None:
            raise RuntimeError(
                "deadlock: every task is waiting, and no timer is left that could wake one"
            )
        if timeout > 0:
            time.sleep(timeout)
        return []


class EventLoop(asyncio.BaseEventLoop):
    """Runs tasks and timers."""

    def __init__(self, selector: object = None) -> None:
        super().__init__()
        self._selector = selector or _Selector()

    def run_forever(self) -> None:
        """An interrupt can strike the base class outside its `try`, and skip its clean-up."""
        was_running = self.is_running()
        try:
            super().run_forever()
        finally:
            if self.is_running() and not was_running:
                self._run_forever_cleanup()  # type: ignore[attr-defined]

    def _process_events(self, events: list[object]) -> None:
        """There are no descriptors to have events."""

    def _write_to_self(self) -> None:
        """There is no other thread that would need to wake the loop."""

    async def shutdown_default_executor(self, timeout: float | None = None) -> None:
        """The executor ran its work inline, so there is no thread to wait for."""

    async def _make_subprocess_transport(self, *_args: object, **_kwargs: object) -> NoReturn:
        refusals.refuse_process()


_cells_loop: EventLoop | None = None


def install() -> None:
    """Make this the loop that asyncio creates."""
    vars(asyncio.events)["_get_event_loop_policy"]()._loop_factory = EventLoop
    vars(asyncio).update(EventLoop=EventLoop, SelectorEventLoop=EventLoop)


def run_cell(cell: Coroutine[Any, Any, object]) -> object:
    """Run a cell that awaits. Tasks that it leaves running go on when a later cell awaits."""
    global _cells_loop
    if _cells_loop is None or _cells_loop.is_closed():
        _cells_loop = EventLoop()
    task = _cells_loop.create_task(cell)
    try:
        return _cells_loop.run_until_complete(task)
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt) or not task.done():
            _cancel_all(_cells_loop)
        raise


def _cancel_all(loop: EventLoop) -> None:
    """Keeps a stopped cell from carrying on inside a later one."""
    for task in asyncio.all_tasks(loop):
        task.cancel()
    for _ in range(_ROUNDS_TO_UNWIND):
        loop.call_soon(loop.stop)
        with suppress(KeyboardInterrupt, SystemExit):
            loop.run_forever()
    # The interrupt may have lost a task's wake-up. A later cell is not to hear of that.
    for task in asyncio.all_tasks(loop):
        task._log_destroy_pending = False  # type: ignore[attr-defined]
