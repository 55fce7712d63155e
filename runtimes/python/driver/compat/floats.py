"""WebAssembly has no floating-point flags, so numpy cannot raise on them. Says so when asked to."""

import sys
import warnings
from typing import Any

import numpy as np

from .. import layout
from ..patching import Function, wrap

_WARNING = (
    "numpy cannot detect floating-point errors in this sandbox, so {!r} has no effect on them: "
    "check results with np.isfinite"
)
_CALLER = 3
"""Frames from `_warn_and_call` to the user's line, as `warnings` counts them."""


def install() -> None:
    """Warn in `np.seterr` and `np.errstate`."""
    wrap(np, "seterr", _warn_and_call)
    wrap(np.errstate, "__init__", _warn_and_call)


def _warn_and_call(original: Function, *args: Any, **kwargs: Any) -> Any:
    for action in ("raise", "call"):
        asked = action in args or action in kwargs.values()
        if asked and not sys._getframe(_CALLER - 1).f_code.co_filename.startswith(layout.LIBRARY):
            warnings.warn(_WARNING.format(action), RuntimeWarning, stacklevel=_CALLER)
    return original(*args, **kwargs)
