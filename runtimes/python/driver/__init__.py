"""cellkeep's code inside the Python interpreter.

The host calls `boot` once, before it saves the image, and then `handle` for each request.
Cells may use `recalculate`.
"""

from .image import boot
from .request import handle
from .spreadsheets.recalculation import recalculate

__all__ = ["boot", "handle", "recalculate"]
