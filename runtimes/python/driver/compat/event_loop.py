"""asyncio without sockets: the loop waits for timers, services, pipes and children."""

import asyncio
import signal
from asyncio import selector_events, unix_events
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

from ..processes import identity
from ..processes.selector import Selector

_ROUNDS_TO_UNWIND = 20
_unix = vars(unix_events)
_UnixWritePipe: Any = _unix["_UnixWritePipeTransport"]


class EventLoop(selector_events.BaseSelectorEventLoop):
    """Runs tasks and timers. Its transports are those of Unix."""

    _selector: Selector

    def __init__(self, selector: Any = None) -> None:
        super().__init__(selector or Selector())

    def run_forever(self) -> None:
        """An interrupt can strike the base class outside its `try`, and skip its clean-up."""
        was_running = self.is_running()
        try:
            super().run_forever()
        finally:
            if self.is_running() and not was_running:
                self._run_forever_cleanup()  # type: ignore[attr-defined]

    def _make_self_pipe(self) -> None:
        """It would be a pair of sockets, for other threads to wake the loop with."""

    def _close_self_pipe(self) -> None:
        """There is none."""

    def _write_to_self(self) -> None:
        """Only a signal's handler or a thread can call this while the loop is about to wait."""
        if isinstance(self._selector, Selector):
            self._selector.is_woken = True

    async def shutdown_default_executor(self, timeout: float | None = None) -> None:
        """The executor ran its work inline, so there is no thread to wait for."""

    def add_signal_handler(self, sig: int, callback: Any, *args: Any) -> None:  # type: ignore[override]
        """Call `callback` in the loop when a program gets the signal."""
        if not identity.is_program:
            raise NotImplementedError("A cell's own interpreter gets no signals in this sandbox.")
        signal.signal(sig, lambda *_: self._on_signal(callback, args))
        self._selector.signals.add(sig)

    def remove_signal_handler(self, sig: int) -> bool:
        """Undo `add_signal_handler`, and say whether there was a handler."""
        if sig not in self._selector.signals:
            return False
        self._selector.signals.remove(sig)
        signal.signal(sig, signal.default_int_handler if sig == signal.SIGINT else signal.SIG_DFL)
        return True

    def _on_signal(self, callback: Callable[..., object], args: tuple[Any, ...]) -> None:
        if not self.is_closed():
            self.call_soon_threadsafe(callback, *args)

    def _make_read_pipe_transport(self, *args: object) -> Any:
        return _unix["_UnixReadPipeTransport"](self, *args)

    def _make_write_pipe_transport(self, *args: object) -> Any:
        return _WritePipeTransport(self, *args)

    async def _make_subprocess_transport(self, *args: object, **kwargs: object) -> Any:
        connected = self.create_future()
        transport = _unix["_UnixSubprocessTransport"](self, *args, waiter=connected, **kwargs)
        try:
            await connected
        except BaseException:
            transport.close()
            raise
        child = transport.get_extra_info("subprocess")
        self._selector.exits[child] = partial(_report_exit, transport)
        return transport


class _WritePipeTransport(_UnixWritePipe):  # type: ignore[misc]
    """Linux calls a pipe's writing end readable once its reader has gone. The host does not."""

    def _read_ready(self) -> None:
        self._loop._remove_reader(self._fileno)

    def lose_reader(self) -> None:
        """Close, as the base class would on learning that."""
        if self._pipe is not None and not self._closing:
            super()._read_ready()


def _report_exit(transport: Any, code: int) -> None:
    if stdin := transport.get_pipe_transport(0):
        stdin.lose_reader()
    transport._process_exited(code)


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
