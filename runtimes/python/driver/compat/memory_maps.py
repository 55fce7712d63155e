"""`mmap`, of which this build has only a module that refuses."""

import mmap
from typing import Any


def _load(name: str) -> Any:
    if name.startswith("__") and name != "__all__":
        raise AttributeError(f"module 'mmap' has no attribute {name!r}")
    _names()
    return getattr(mmap, name)


def _names() -> list[str]:
    from ..standard import maps

    names = vars(mmap)
    names.update({name: value for name, value in vars(maps).items() if name in maps.NAMES})
    names["__all__"] = maps.NAMES
    del names["__getattr__"], names["__dir__"]
    return list(names)


def install() -> None:
    """Fill the module when it is first used. pandas already holds it, so it stays the same one."""
    del vars(mmap)["mmap"]
    vars(mmap).update(__getattr__=_load, __dir__=_names)
