"""Keeps a cell's changes to builtins and the recursion limit away from the driver.

The changes still last from cell to cell: they are lifted between cells and put back for the next.
"""

import builtins
from operator import is_
from sys import getrecursionlimit, setrecursionlimit

_DRIVER_RECURSION_LIMIT = 1000
_DELETED = object()

_all, _map = all, map
_live = vars(builtins)
_original: dict[str, object] = {}
_changes: dict[str, object] = {}
_users_limit = _DRIVER_RECURSION_LIMIT


def install() -> None:
    """Record the builtins that the driver relies on."""
    _original.update(_live)


def lift() -> None:
    """Set the user's changes aside. This may use no builtin itself."""
    global _users_limit
    _users_limit = getrecursionlimit()
    if _users_limit < _DRIVER_RECURSION_LIMIT:
        setrecursionlimit(_DRIVER_RECURSION_LIMIT)
    if _all(_map(is_, _map(_live.get, _original), _original.values())):
        return
    for name, original in _original.items():
        if (value := _live.get(name, _DELETED)) is not original:
            _changes[name] = value
            _live[name] = original


def put_back() -> None:
    """Apply the changes that `lift` set aside."""
    setrecursionlimit(_users_limit)
    while _changes:
        name, value = _changes.popitem()
        if value is _DELETED:
            del _live[name]
        else:
            _live[name] = value
