"""Memory that is kept from the user's code, so that the driver can work once that has filled it.

The driver needs some to report the failure, and then to compile the cell that frees memory. That
cell gets a small share to run in. A cell that uses up the last share is rolled back by the host.
"""

import gc
from collections.abc import Iterator
from contextlib import suppress
from itertools import repeat
from types import CellType

from . import host, slots

_PIECE_BYTES = 64 << 10
_PIECES = 64
_SHARE = 4
"""How many pieces a cell has to run in, when memory is full."""
_ROOM_BYTES = 256 << 10
"""Enough to finish a request and begin the next."""
_POINTER_BYTES = 4
_MOST_PLUGS = 50_000

_pieces: list[bytes] = []
_spare: list[bytes] = []
"""One more piece, which the interpreter itself gives up when it raises `MemoryError`."""
_is_settled = False
"""Whether the whole reserve is held, and memory has not run out lately."""
_ran_out = False
"""Whether memory ran out in the last cell."""
_plugs: CellType | None = None
"""A chain of the smallest objects there are. Freed tuples would stay in place, for reuse."""

# Bound now, since they are used while the user's builtins are in place.
_MemoryError, _list = MemoryError, list


class _Probe:
    """Claims to be long and is empty, so a list made of it allocates memory and writes to none."""

    def __len__(self) -> int:
        return _ROOM_BYTES // _POINTER_BYTES

    def __iter__(self) -> Iterator[object]:
        return ().__iter__()


def install() -> None:
    """Set the memory aside. Its pieces must not be made immortal."""
    slots.values[slots.SPARE] = id(_spare)
    hold()


def hold() -> None:
    """Before the user's code: take back what was released."""
    global _is_settled, _ran_out, _plugs
    if _is_settled:
        return
    # What the last cell deleted may have been in cycles. If that cell ran out, the one that deletes
    # is probably still to come, so this is done again after it.
    gc.collect()
    _is_settled = _take() and not _ran_out
    _ran_out = False
    # The host would otherwise blame the cell for what was refused here. An older host cannot be
    # told, and only gives a needless notice.
    with suppress(OSError, MemoryError):
        host.call("reserve_taken")
    _plugs = None


def release_if_needed() -> None:
    """After the user's code: make sure that the driver has room. This may use no builtin."""
    global _ran_out
    try:
        _list(_Probe())
    except _MemoryError:
        _plug_the_gaps()
    _ran_out = not _spare
    if _ran_out or not _is_settled:
        release()


def release() -> None:
    """Give all of it to the driver."""
    global _is_settled
    _is_settled = False
    _pieces.clear()
    _spare.clear()


def _plug_the_gaps() -> None:
    """Keep the driver's objects out of the small gaps between the user's, until the next cell.

    They would outlast the user's, and cut the freed memory into pieces too small for a large array.
    """
    global _plugs
    try:
        for _ in repeat(None, _MOST_PLUGS):
            _plugs = CellType(_plugs)
    except _MemoryError:
        pass


def _take() -> bool:
    """Take all that can be had but the cell's share, and say whether that was the whole reserve."""
    try:
        while len(_pieces) < _PIECES + _SHARE:
            _pieces.append(bytes(_PIECE_BYTES))
    except MemoryError:
        pass
    is_whole = len(_pieces) == _PIECES + _SHARE
    # The last few pieces are worth more to the driver.
    for _ in range(min(_SHARE, len(_pieces) // 4)):
        _pieces.pop()
    if _pieces and not _spare:
        _spare.append(_pieces.pop())
    return is_whole
