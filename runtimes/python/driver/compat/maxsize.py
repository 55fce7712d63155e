"""`sys.maxsize` often stands for infinity, and is too small for that here. Says so when it is read.

It cannot be made larger, since it is also passed to functions that take a size.
"""

import sys
from typing import Any

from .. import current, layout

_MAXSIZE = sys.maxsize
_NOT_THE_USERS = (layout.LIBRARY, layout.PACKAGES, "<frozen ")
_NOTICE = (
    f"sys.maxsize is {_MAXSIZE:,} in this 32-bit sandbox, not 2**63 - 1, and ordinary integers can "
    "exceed it. If it stands for infinity, use math.inf or 2**63 - 1."
)


def install() -> None:
    """Take it out of the module, so that every way of reading it comes to `__getattr__`."""
    del vars(sys)["maxsize"]
    vars(sys).update(__getattr__=_missing_attribute, __dir__=_names)


def _missing_attribute(name: str) -> Any:
    if name == "maxsize":
        if not sys._getframe(1).f_code.co_filename.startswith(_NOT_THE_USERS):
            current.notify(_NOTICE)
        return _MAXSIZE
    if name == "__all__":
        # Without it, `from sys import *` would look only in the module's dictionary.
        return [public for public in _names() if not public.startswith("_")]
    raise AttributeError(f"module 'sys' has no attribute {name!r}", name=name, obj=sys)


def _names() -> list[str]:
    return list({*vars(sys), "maxsize"})
