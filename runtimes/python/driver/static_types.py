"""Changes to types that are defined in C, which Python offers no way to make."""

from types import SimpleNamespace

import numpy as np

from .patching import Function

# Where a type object has its name and its flags, and a bytes object its text, on 32 bits.
_NAME = 12
_FLAGS = 84
_TEXT = 16
_IMMUTABLE = 1 << 8

# A type points into its name, and specialised bytecode to its methods, without owning either.
_kept: list[object] = []


def rename(kind: type, name: str) -> None:
    """Give a type another dotted name, which `repr` shows and `pickle` looks up."""
    text = name.encode()
    _kept.append(text)
    _word_at(id(kind) + _NAME)[0] = id(text) + _TEXT
    if f"{kind.__module__}.{kind.__name__}" != name:
        raise RuntimeError("this CPython keeps the name of a type in another place")


def set_operator(kind: type, name: str, method: Function) -> None:
    """Set a method such as `__add__`, so that the operator uses it too."""
    flags = _word_at(id(kind) + _FLAGS)
    if flags[0] != kind.__flags__:
        raise RuntimeError("this CPython keeps the flags of a type in another place")
    _kept.append(getattr(kind, name))
    flags[0] &= ~_IMMUTABLE
    setattr(kind, name, method)
    flags[0] |= _IMMUTABLE


def _word_at(address: int) -> memoryview:
    layout = {"data": (address, False), "shape": (1,), "typestr": "<u4", "version": 3}
    return memoryview(np.asarray(SimpleNamespace(__array_interface__=layout)))
