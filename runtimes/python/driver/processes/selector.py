"""Where asyncio's loop waits: for time to pass, and for services, descriptors and children."""

import selectors
import subprocess
from collections.abc import Callable
from selectors import EVENT_READ, EVENT_WRITE, SelectorKey
from typing import Any

from .. import interrupts, services
from ..threads import scheduler
from . import signals
from .calls import ask

_SIGNAL_SECONDS = 0.1
"""A handler that runs just before a wait cannot end it, so the loop looks again this often."""


class Selector(selectors.SelectSelector):
    """Only the base class's table of descriptors is used."""

    def __init__(self) -> None:
        super().__init__()
        self.exits: dict[subprocess.Popen[bytes], Callable[[int], None]] = {}
        """What to call with each child's return code."""
        self.signals: set[int] = set()
        """Those that the loop has handlers for."""
        self.is_woken = False

    def select(self, timeout: float | None = None) -> list[tuple[SelectorKey, int]]:
        """Wait, and give the descriptors that are ready."""
        if timeout != 0:
            timeout = scheduler.run_until(lambda: self.is_woken, timeout)
        if self.is_woken:
            self.is_woken, timeout = False, 0
        if self.signals and (timeout is None or timeout > _SIGNAL_SECONDS):
            timeout = _SIGNAL_SECONDS
        events = []
        if self.exits or self.get_map():
            events = self._poll(timeout)
        elif services.is_awaited():
            services.wait(timeout)
        elif timeout is None:
            raise RuntimeError(
                "deadlock: every task is waiting, and no timer is left that could wake one"
            )
        elif timeout != 0:
            scheduler.pause(timeout)
        if timeout != 0:
            signals.deliver()
        return events

    def _poll(self, timeout: float | None) -> list[tuple[SelectorKey, int]]:
        # A child has its code already if its `Popen` was polled, or its cell has ended.
        if self._report_exits([]):
            timeout = 0
        keys = self.get_map()
        wanted = {
            "read": [key.fd for key in keys.values() if key.events & EVENT_READ],
            "write": [key.fd for key in keys.values() if key.events & EVENT_WRITE],
            "exit": [process.pid for process in self.exits],
        }
        ready = _wait(wanted, timeout)
        if not ready:
            return []
        events = [(keys[fd], EVENT_READ) for fd in ready["read"]]
        events += [(keys[fd], EVENT_WRITE) for fd in ready["write"]]
        self._report_exits(ready["exit"])
        return events

    def _report_exits(self, pids: list[int]) -> bool:
        ended = [child for child in self.exits if child.returncode is not None or child.pid in pids]
        for child in ended:
            self.exits.pop(child)(child.wait())
        return bool(ended)


def _wait(wanted: dict[str, list[int]], timeout: float | None) -> Any:
    if services.is_awaited():
        if timeout != 0:
            return services.wait_beside("process_poll", wanted, timeout)
        services.wait(0)
    try:
        return ask("process_poll", {**wanted, "timeout": timeout})
    except OSError as error:
        # The host will not wait in a cell that must stop, whose tasks have yet to unwind.
        if isinstance(error, InterruptedError) or interrupts.requested:
            return None
        raise
