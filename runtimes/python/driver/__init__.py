"""cellkeep's code inside the Python interpreter.

The host calls `boot` once, before it saves the image, and then `handle` for each request.
Cells may use `recalculate`, `tools` and `ToolError`.
"""

from typing import Any

from .image import boot
from .request import handle
from .spreadsheets.recalculation import recalculate

__all__ = ["ToolError", "boot", "handle", "recalculate", "tools"]


def __getattr__(name: str) -> Any:
    """Load the tools on first use, so that the image does without them."""
    if name not in ("tools", "ToolError"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .lending import tools

    return getattr(tools, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
