"""There is no `_decimal`, and `_pydecimal` is slow. Gives its common operations a fast path.

`runtimes/python/linked/decimal/` is the other side. What that declines, `_pydecimal` does.
"""

import decimal
import re
import sys
from decimal import Context, Decimal, getcontext
from functools import lru_cache
from typing import Any

from ..patching import Function, replace
from ..slots import words_at

# The host's numbers for operations.
_CONTEXT_METHODS = {"add": 0, "subtract": 1, "multiply": 2, "divide": 3}
_QUANTIZE = 7
_ROUND = 8
_TO_STR = 15

# A format such as `>12,.2f`. With more than six places, `str` might write an exponent.
_FIXED_POINT = re.compile(r"(?:(.?[<>^])?([1-9][0-9]{0,2}))?(,?)\.([0-6])f")

# Which word of a type holds what. Slots are in the order of the text's `elem`.
_NUMBER_METHODS = 12
_FLAGS = 21
_TYPE_SLOTS = {"dealloc": 6, "vectorcall": 50, "richcompare": 25, "hash": 15, "str": 17}
_NUMBER_SLOTS = {"negative": 6, "positive": 7, "absolute": 8, "bool": 9, "int": 16, "float": 18}
_IMMUTABLE = 1 << 8

_SHARED_EXPONENTS = 100
# In the order of the text's constants for them.
_KNOWN_OBJECTS = (
    *(Decimal, Context, vars(decimal)["_current_context_var"], decimal.Inexact, decimal.Rounded),
    *(int, str, list, dict, None, False, 1, *range(0, -_SHARED_EXPONENTS, -1)),
)


def install() -> None:
    """Change the classes in place, since pandas has imported them already."""
    _check_layout(Decimal("-1.5"), 2, "_exp _int _is_special _sign")
    _check_layout(Context(), 3, "Emax Emin _ignored_flags capitals clamp flags prec rounding traps")
    calculate, address, first_function = vars(sys).pop("_cellkeep_decimal")
    words = words_at(address, len(_KNOWN_OBJECTS))
    for index, known in enumerate(_KNOWN_OBJECTS):
        words[index] = id(known)
    _replace_decimal_methods(calculate)
    _replace_format(calculate)
    for name, operation in _CONTEXT_METHODS.items():
        _replace_context_method(calculate, name, operation)
    _fill_slots(first_function)


def _check_layout(sample: object, first_word: int, names: str) -> None:
    expected = [id(getattr(sample, name)) for name in names.split()]
    if list(words_at(id(sample), first_word + len(expected))[first_word:]) != expected:
        raise RuntimeError(f"this CPython lays out a {type(sample).__name__} in another way")


def _fill_slots(first_function: int) -> None:
    words = words_at(id(Decimal), max(_TYPE_SLOTS.values()) + 1)
    numbers = words_at(words[_NUMBER_METHODS], max(_NUMBER_SLOTS.values()) + 1)
    places = [(words, index) for index in _TYPE_SLOTS.values()]
    places += [(numbers, index) for index in _NUMBER_SLOTS.values()]
    for function, (table, index) in enumerate(places, first_function):
        table[index] = function
    # As the native class is. The fast path would not notice a method that a cell had replaced.
    words[_FLAGS] |= _IMMUTABLE


class _HiddenFrame:
    """Keeps the frame of its `with` statement out of a traceback."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None and error.__traceback__:
            error.__traceback__ = error.__traceback__.tb_next


_hidden_frame = _HiddenFrame()


def _replace_decimal_methods(calculate: Function) -> None:
    slow_quantize: Function = Decimal.quantize
    slow_round: Function = Decimal.__round__

    def quantize(self: Decimal, exp: Any, rounding: Any = None, context: Any = None) -> Any:
        if (answer := calculate(_QUANTIZE, self, exp, context, rounding)) is not None:
            return answer
        with _hidden_frame:
            return slow_quantize(self, exp, rounding, context)

    def rounded(self: Decimal, n: Any = None) -> Any:
        if (answer := calculate(_ROUND, self, n, None, None)) is not None:
            return answer
        with _hidden_frame:
            return slow_round(self, n)

    replace(Decimal, "quantize", quantize)
    replace(Decimal, "__round__", rounded)


@lru_cache(maxsize=32)
def _fixed_point(specifier: str) -> tuple[str, str, int] | None:
    """The format that pads the text, the separator of thousands, and the number of places."""
    if not (parts := _FIXED_POINT.fullmatch(specifier)):
        return None
    alignment, width, separator, places = parts.groups("")
    return (alignment or ">") + width, separator, int(places)


def _replace_format(calculate: Function) -> None:
    slow: Function = Decimal.__format__
    # Formatting sets no flag and springs no trap, so it rounds in a context of its own.
    quiet = Context(prec=100, traps=[])

    def common_format(number: Decimal, specifier: str) -> str | None:
        if not specifier:
            text: str | None = calculate(_TO_STR, number, None, None, None)
            return text
        if not (parts := _fixed_point(specifier)):
            return None
        padding, separator, places = parts
        if (rounded := calculate(_ROUND, number, places, quiet, getcontext().rounding)) is None:
            return None
        text = str(rounded)
        if separator:
            whole, point, fraction = text.removeprefix("-").partition(".")
            text = f"{'-' if text[0] == '-' else ''}{int(whole):,}{point}{fraction}"
        return format(text, padding)

    def formatted(
        self: Decimal, specifier: Any, context: Any = None, _localeconv: Any = None
    ) -> Any:
        is_plain_call = type(specifier) is str and context is None
        if is_plain_call and (text := common_format(self, specifier)):
            return text
        with _hidden_frame:
            return slow(self, specifier, context, _localeconv)

    replace(Decimal, "__format__", formatted)


def _replace_context_method(calculate: Function, name: str, operation: int) -> None:
    slow = getattr(Context, name)

    def method(self: Context, a: Any, b: Any) -> Any:
        if (answer := calculate(operation, a, b, self, None)) is not None:
            return answer
        with _hidden_frame:
            return slow(self, a, b)

    replace(Context, name, method)
