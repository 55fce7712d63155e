"""Finds how the sandbox's answer differs from the native one, and whether that is explained."""

import math
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sweep.reference import Case

_RELATIVE, _ABSOLUTE = 1e-6, 1e-11
_SINGLE_PRECISION = 1e-3
_EXPLAINED = tomllib.loads(Path(__file__).with_name("explained.toml").read_text(encoding="utf-8"))


class Difference(NamedTuple):
    """Its kind is `error`, `shape`, `type` or `value`."""

    kind: str
    detail: str


def differences(case: Case, answer: dict[str, Any]) -> Iterator[Difference]:
    """Values are compared only if two native runs give the same."""
    if "error" in answer:
        yield Difference("error", answer["error"])
        return
    ours = answer["result"]
    if ours.keys() != case.result.keys():
        yield Difference("shape", f"only one side has {sorted(ours.keys() ^ case.result.keys())}")
    for path in sorted(ours.keys() & case.result.keys()):
        here, native = ours[path], case.result[path]
        if here["type"] != native["type"]:
            yield Difference("type", f"{path} is {here['type']}, natively {native['type']}")
        if not case.is_repeatable:
            continue
        if here["shape"] != native["shape"]:
            yield Difference("shape", f"{path} is {here['shape']}, natively {native['shape']}")
        elif here["exact"] != native["exact"]:
            yield Difference("value", f"{path} has {here['exact']}, natively {native['exact']}")
        elif not _is_close(here.get("close", []), native.get("close", []), native["type"]):
            yield Difference("value", f"{path} has {here['close']}, natively {native['close']}")


def _is_close(ours: list[float], native: list[float], type_name: str) -> bool:
    relative = _SINGLE_PRECISION if type_name in ("float16", "float32", "complex64") else _RELATIVE
    # A small value among large ones may be what is left of their rounding errors.
    noise = _ABSOLUTE * max([1, *(abs(value) for value in native if math.isfinite(value))])
    return len(ours) == len(native) and all(
        repr(a) == repr(b) or math.isclose(a, b, rel_tol=relative, abs_tol=noise)
        for a, b in zip(ours, native, strict=True)
    )


def explanation(case: Case, difference: Difference) -> str | None:
    """The reason that `explained.toml` gives for a difference."""
    for entry in _EXPLAINED["difference"]:
        if (
            difference.kind in entry["kinds"]
            and any(re.match(pattern, case.expression) for pattern in entry["calls"])
            and re.search(entry.get("detail", ""), difference.detail)
        ):
            return str(entry["reason"])
    return None
