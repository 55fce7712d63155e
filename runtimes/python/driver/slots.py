"""Words of memory through which the interpreter's C code finds things that the driver supplies.

`src/language/python/hooks.rs` is the other side, and says what each is for.
"""

from types import SimpleNamespace

import numpy as np

ZONE, NAMED_ZONE, WAIT, SPARE, LOCK, SLEEP = range(6)
_COUNT = 6

values = memoryview(b"").cast("I")
"""Addresses, by slot. Whoever stores one must keep its object alive."""


def install(address: int) -> None:
    """Find the slots where the host has put them."""
    global values
    values = words_at(address, _COUNT)


def words_at(address: int, count: int) -> memoryview:
    """A writable view of the interpreter's own memory, as 32-bit words."""
    layout = {"data": (address, False), "shape": (count,), "typestr": "<u4", "version": 3}
    return memoryview(np.asarray(SimpleNamespace(__array_interface__=layout)))
