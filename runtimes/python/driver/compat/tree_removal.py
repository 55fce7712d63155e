"""`shutil.rmtree` cannot hold folders open here, and so walks by path.

A path such as `a/..` stops working once `a` is gone, which left the rest of the folder in place.
"""

import os
import shutil
from typing import Any

from ..patching import Function, wrap


def install() -> None:
    """Empty such a folder by its real path."""
    wrap(shutil, "_rmtree_impl", _remove_tree)


def _remove_tree(original: Function, path: Any, dir_fd: int | None, on_error: Function) -> None:
    climbs = os.pardir in os.fsdecode(path).split(os.sep)
    if dir_fd is not None or not climbs or os.path.islink(path) or not os.path.isdir(path):
        original(path, dir_fd, on_error)
        return

    def attempt(call: Function, name: Any) -> Any:
        try:
            return call(name)
        except OSError as error:
            return on_error(call, name, error)

    for entry in list(attempt(os.scandir, os.path.realpath(path)) or ()):
        if entry.is_dir(follow_symlinks=False):
            original(entry.path, None, on_error)
        else:
            attempt(os.unlink, entry.path)
    attempt(os.rmdir, path)
