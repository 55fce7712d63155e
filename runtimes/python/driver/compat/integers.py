"""The rest of giving numpy the integer types of 64-bit Linux, which the module rewrite begins.

What remains is spelled in Python (`np.int_`, `'int'`), or was worked out by a library as it loaded.
"""

from typing import Any

import numpy as np
import pandas as pd

from .. import static_types
from ..patching import Function, when_imported, wrap


def install() -> None:
    """Rename the types, and correct the libraries' tables of them."""
    _rename_default()
    _rename_int32()
    _infer_64_bits_from_text()
    # This decides the type of a sum of nothing but missing values.
    vars(pd.core.arrays.masked)["IS64"] = True
    # pandas looks these up by their class, and knows no third class of integer.
    factorizers = pd.core.reshape.merge._factorizers
    factorizers.update({np.intp: factorizers[np.int32], np.uintp: factorizers[np.uint32]})
    when_imported("pandas.io.stata", lambda it: wrap(it, "_cast_to_stata_types", _cast_for_stata))


def _rename_default() -> None:
    np.sctypeDict.update({"int": np.int64, "int_": np.int64, "uint": np.uint64})
    for module in (np, np._core, np._core.numeric, np._core.numerictypes):
        vars(module).update(int_=np.int64, uint=np.uint64)
    # The types that the `repr` of an array leaves unsaid.
    implied = np._core.arrayprint._typelessdata
    implied[implied.index(np.intp)] = np.int64


def _rename_int32() -> None:
    """The rewrite has made `np.int32` C's `int`. C's `long` was compiled with that name."""
    for kind, name in (
        (np.int32, "int32"),
        (np.uint32, "uint32"),
        (np.intp, "intp"),
        (np.uintp, "uintp"),
    ):
        static_types.rename(kind, f"numpy.{name}")
    for kind, name in (
        (np.int32, "Int32DType"),
        (np.uint32, "UInt32DType"),
        (np.intp, "LongDType"),
        (np.uintp, "ULongDType"),
    ):
        static_types.rename(type(np.dtype(kind)), f"numpy.dtypes.{name}")
        setattr(np.dtypes, name, type(np.dtype(kind)))


def _infer_64_bits_from_text() -> None:
    """`genfromtxt` takes the first type of this list that fits."""
    candidates = np.lib._iotools.StringConverter._mapper
    candidates[:] = [candidate for candidate in candidates if candidate[0] is not np.intp]


def _cast_for_stata(original: Function, frame: Any) -> Any:
    indices = [name for name, dtype in frame.dtypes.items() if dtype.type in (np.intp, np.uintp)]
    return original(frame.astype(dict.fromkeys(indices, np.int64)))
