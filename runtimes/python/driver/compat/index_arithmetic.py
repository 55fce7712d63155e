"""Arithmetic on indices and counts is done in 64 bits, as it is natively.

Libraries count with `np.intp`, which has 32 bits here, and then multiply the counts. The module
rewrite makes `np.intp` a type apart from `np.int32`, and sends its arithmetic here.

A library may pass the result to compiled code that wants indices. So it gets `np.intp` back if
every value fits, and `int64` if not. Other code always gets `int64`.
"""

import operator
import sys
from functools import partial
from typing import Any

import numpy as np

from .. import layout, static_types
from ..patching import Function, wrap

_WIDE = {np.intp: np.int64, np.uintp: np.uint64}
_NARROW = {np.int64: np.intp, np.uint64: np.uintp}
_NUMPY_VALUES = (np.ndarray, np.generic)

_UFUNCS = "add subtract multiply square power left_shift lcm matmul matvec vecmat vecdot"
_OPERATORS = "add sub mul pow lshift"

_TOO_LARGE = (
    "the result does not fit in this array of np.intp, which has 32 bits in this sandbox: "
    "convert the array with .astype(np.int64) first"
)


def install() -> None:
    """Take over the ufuncs and the operators of scalars that can overflow, and `einsum`."""
    for name in _UFUNCS.split():
        ufunc = getattr(np, name)
        # The rewritten module passes the call to this attribute if an input holds indices.
        vars(ufunc)["intp"] = partial(_call_ufunc, ufunc)
    for kind, wide in _WIDE.items():
        for name in _OPERATORS.split():
            operate = getattr(operator, name)
            static_types.set_operator(kind, f"__{name}__", _scalar_method(wide, operate, False))
            static_types.set_operator(kind, f"__r{name}__", _scalar_method(wide, operate, True))
    wrap(np.ufunc, "outer", _call_widened)
    wrap(np, "einsum", _call_widened)


def _holds_indices(value: object) -> bool:
    return isinstance(value, _NUMPY_VALUES) and value.dtype.type in _WIDE


def _widen(value: Any) -> Any:
    return value.astype(_WIDE[value.dtype.type]) if _holds_indices(value) else value


def _call_widened(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    result = original(*map(_widen, args), **kwargs)
    return _for_library(result, args) if not kwargs and _is_library(3) else result


def _call_ufunc(ufunc: Any, /, *args: Any, **kwargs: Any) -> Any:
    inputs, out = args[: ufunc.nin], args[ufunc.nin :] or kwargs.pop("out", None)
    target: Any = out[0] if type(out) is tuple else out
    if target is None or target is ...:
        result = ufunc(*map(_widen, inputs), out=target, **kwargs)
        keeps_type = kwargs.get("dtype") is None and _is_library(2)
        return _for_library(result, inputs) if keeps_type else result
    wide_target = _widen(target)
    result = ufunc(*map(_widen, inputs), out=wide_target, **kwargs)
    if wide_target is target:
        return result
    try:
        narrowed = np.asarray(wide_target).astype(target.dtype, casting="same_value")
    except ValueError:
        raise OverflowError(_TOO_LARGE) from None
    np.copyto(target, narrowed)
    return target


def _scalar_method(wide: type, operate: Function, is_reflected: bool) -> Function:
    def method(index: Any, other: Any) -> Any:
        result = operate(other, wide(index)) if is_reflected else operate(wide(index), other)
        return _for_library(result, (other,)) if _is_library(2) else result

    return method


def _is_library(depth: int) -> bool:
    return sys._getframe(depth).f_code.co_filename.startswith(layout.LIBRARY)


def _for_library(result: Any, operands: tuple[Any, ...]) -> Any:
    """As indices, if they can hold the result and no operand has asked for more bits."""
    narrow = _NARROW.get(result.dtype.type) if isinstance(result, _NUMPY_VALUES) else None
    if narrow is None or any(_is_wider_than(narrow, operand) for operand in operands):
        return result
    try:
        return result.astype(narrow, casting="same_value") if result.ndim else narrow(int(result))
    except (ValueError, OverflowError):
        return result


def _is_wider_than(kind: type, operand: object) -> bool:
    if isinstance(operand, _NUMPY_VALUES):
        return operand.dtype.type is not kind and not np.can_cast(operand.dtype, kind)
    return not isinstance(operand, int | str | np.ufunc)
