"""glibc's `strftime`. This C library returns nothing at all for a format that it does not know."""

import re
import time
from typing import Any

from pandas._libs.tslibs import period

from ..patching import Function, wrap
from . import local_time

_DIRECTIVE = re.compile(r"%([-_0^#]*)(\d*)[EO]?(.?)", re.DOTALL)
_PORTABLE = re.compile(r"(?:[^%]|%[aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyYz%])*")
_FOR_PERIODS = re.compile(r"%(?:[-_0]?[aAbBcCdDeFgGhHIjmMnprRsStTuUVwWxXyYzZ%]|[flq])")

_SPACE_PADDED = {"e": "d", "k": "H", "l": "I"}
_NUMBERS = set("CdegGHIjklmMsSuUVwWyY")
_TEXTS = set("aAbBcDFhnpPrRtTxXzZ%")


def install() -> None:
    """`datetime` and pandas format through `time.strftime`, so this reaches them too."""
    wrap(time, "strftime", _strftime)
    # Periods go straight to the C library.
    wrap(period.Period, "strftime", _strftime_of_period)
    wrap(period, "period_array_strftime", _strftime_of_period)


def _strftime_of_period(original: Function, *args: Any, **kwargs: Any) -> Any:
    pattern = (*args, *kwargs.values())[-1]
    for directive in _DIRECTIVE.finditer(pattern if isinstance(pattern, str) else ""):
        if not _FOR_PERIODS.fullmatch(directive[0]):
            raise ValueError(
                f"{directive[0]!r} is not available in this sandbox for a Period: "
                "use to_timestamp() first"
            )
    return original(*args, **kwargs)


def _strftime(original: Function, pattern: str, *moment: Any) -> Any:
    if not isinstance(pattern, str) or _PORTABLE.fullmatch(pattern):
        return original(pattern, *moment)
    moment = moment or (time.localtime(),)

    def portable(letter: str) -> Any:
        text = original("%" + letter, *moment)
        if letter == "s":
            return str(local_time.seconds_since_epoch(moment[0]))
        return local_time.zone_name(moment[0][-1]) if letter == "Z" and not text else text

    def expand(directive: re.Match[str]) -> str:
        flags, width, letter = directive.groups()
        if letter in _NUMBERS:
            digits = portable(_SPACE_PADDED.get(letter, letter))
            return _pad_number(digits, flags, int(width or 0), letter)
        if letter in _TEXTS:
            text = portable("p" if letter == "P" else letter)
            fill = "0" if flags.endswith("0") else " "
            return _set_case(text, flags, letter).rjust(int(width or 0), fill)
        return directive[0]

    return _DIRECTIVE.sub(expand, pattern)


def _pad_number(digits: str, flags: str, width: int, letter: str) -> str:
    style = (flags.replace("^", "").replace("#", "") or "_" * (letter in _SPACE_PADDED))[-1:]
    if style != "-":
        width = max(width, len(digits))
    return str(int(digits)).rjust(width, " " if style in ("-", "_") else "0")


def _set_case(text: str, flags: str, letter: str) -> str:
    if letter == "P" or ("#" in flags and letter in "pZ"):
        return text.lower()
    return text.upper() if "^" in flags or ("#" in flags and letter in "aAbBh") else text
