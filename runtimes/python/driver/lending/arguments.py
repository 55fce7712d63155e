"""A tool's arguments as JSON. A value that JSON lacks is converted exactly, or is an error."""

import datetime
import enum
import json
import os
import uuid
from collections.abc import Mapping
from decimal import Decimal

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

_REMEDIES: dict[type, str] = {
    bytes: "Decode it, or use base64 if the tool takes that.",
    set: "Pass sorted(value).",
    frozenset: "Pass sorted(value).",
    Decimal: "Pass str(value) or float(value), whichever the tool takes.",
    pd.Series: "Pass value.tolist() or value.to_dict().",
    pd.DataFrame: "Pass value.to_dict('records').",
}
_MISSING = "Pass None for a missing value."


def _convert(value: object) -> object:
    # NaT is a datetime, and would be sent as the text "NaT".
    if value is pd.NaT or value is pd.NA or (isinstance(value, np.datetime64) and np.isnat(value)):
        raise ValueError(f"JSON has no {value}. {_MISSING}")
    match value:
        case np.datetime64():
            return str(value)
        case np.generic() if value.dtype.kind in "biuf" and value.itemsize <= 8:
            return value.item()
        case np.ndarray() if value.dtype.kind in "biufOUT":
            return value.tolist()
        case np.ndarray() if value.dtype.kind == "M":
            # `tolist` would give nanoseconds as integers.
            return list(value) if value.ndim else value[()]
        case range() | pd.Index() | ExtensionArray():
            return list(value)
        case datetime.date() | datetime.time():
            return value.isoformat()
        case os.PathLike():
            return os.fspath(value)
        case uuid.UUID():
            return str(value)
        case enum.Enum():
            return value.value
        case Mapping():
            return dict(value)
    kind = f"an array of {value.dtype}" if isinstance(value, np.ndarray) else type(value).__name__
    remedy = _REMEDIES.get(type(value), "Pass text, numbers, lists and dicts.")
    raise TypeError(f"JSON has nothing for {kind}. {remedy}")


_encode = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_convert
).encode


def to_json(tool: str, given: tuple[object, ...], named: dict[str, object]) -> bytes:
    """The arguments of a call, which are named, or in one dict, or both."""
    match given:
        case ():
            arguments = named
        case (Mapping() as first,):
            if twice := first.keys() & named.keys():
                raise TypeError(f"{tool} got two values for {', '.join(sorted(twice))}")
            arguments = {**first, **named}
        case _:
            raise TypeError(f"{tool} takes its arguments by name, or in one dict: see help({tool})")
    try:
        return _encode(arguments).encode()
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        remedy = f". {_MISSING}" if str(error).startswith("Out of range float") else ""
        problem = kind(f"The arguments of {tool} cannot be sent: {error}{remedy}")
        # They tell which argument it is.
        problem.__notes__ = getattr(error, "__notes__", [])
        raise problem from None
