"""cellkeep's code inside the Python interpreter.

The host calls `boot` once, before it saves the image, and then `handle` for each request.
"""

from .image import boot
from .request import handle

__all__ = ["boot", "handle"]
