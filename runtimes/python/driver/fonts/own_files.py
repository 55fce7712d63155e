"""Finds the font files in the workspace and the mounts, for matplotlib."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from .. import current, layout

_MOST_ENTRIES = 2000
"""How many names to look at under each root, nearest first. A mount can be a whole disk."""

_searched_in = 0
_found: list[str] = []


def paths(manager: Any) -> list[str]:
    """The fonts that there are now. The first call of a request searches, and tells `manager`."""
    global _searched_in
    if _searched_in != current.number:
        _searched_in = current.number
        _search(manager)
    return _found


def _search(manager: Any) -> None:
    if gone := {path for path in _found if not os.path.exists(path)}:
        _found[:] = [path for path in _found if path not in gone]
        manager.ttflist[:] = [font for font in manager.ttflist if font.fname not in gone]
        manager._findfont_cached.cache_clear()
    for root in (layout.WORKSPACE, *layout.mounts()):
        for path in islice(_breadth_first(root), _MOST_ENTRIES):
            if path.lower().endswith((".ttf", ".otf", ".ttc")) and path not in _found:
                try:
                    manager.addfont(path)
                except (OSError, RuntimeError, ValueError) as error:
                    current.notify(f"The font {path} could not be read: {error}.")
                else:
                    _found.append(path)


def _breadth_first(root: str) -> Iterator[str]:
    folders = deque([root])
    while folders:
        with suppress(OSError), os.scandir(folders.popleft()) as entries:
            for entry in entries:
                yield entry.path
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
