"""Checks of `decimal`'s fast path, which run inside the sandbox."""

import decimal
import importlib.util
import random
import sys
import tracemalloc
from contextlib import suppress
from decimal import Decimal
from types import ModuleType
from typing import Any

ROUNDINGS = [name for name in dir(decimal) if name.startswith("ROUND_")]
# `ordinary_names` has an example of each name in these.
EXPRESSIONS = [
    *(form.format(sign) for sign in "+-*/" for form in ["a {} b", "a {} n", "n {} a"]),
    *(f"a {sign} {other}" for sign in ["<", "<=", "==", "!=", ">", ">="] for other in "bn"),
    *(f"{name}(a)" for name in ["abs", "bool", "hash", "int", "float", "str", "round", "Decimal"]),
    *(f"c.{name}(a, b)" for name in ["add", "subtract", "multiply", "divide"]),
    *["-a", "+a", "a - a", "a * b / b", "a == +a", "sum([a, b, n])", "c.divide(n, 7)"],
    *["Decimal(text)", "Decimal(n)", "round(a, places)", "a.quantize(b)", "a.quantize(unit)"],
    *["a.quantize(unit, mode)", "a.quantize(context=c, rounding=mode, exp=unit)"],
    *["format(a)", "format(a, '.2f')", "format(a, ',.0f')", "format(a, specifier)"],
]
CODE = {expression: compile(expression, "<case>", "eval") for expression in EXPRESSIONS}
SPECIFIER_PARTS = [
    ["", "", "<", ">", "^", "*^", "0>", "é<", "<<", "=", "+", "z"],
    ["", "1", "14", "15", "014"],
    ["", ",", ",", "_"],
    ["", ".0", ".1", ".2", ".6", ".7"],
    ["f", "f", "f", "f", "e", "%", ""],
]
ODD_TEXTS = [
    *["NaN", "-NaN7", "sNaN", "Inf", "-Infinity", "", ".", "-", "e5", "1e", "1e+", "1..2", "+-1"],
    *[" 1.5\n", "1 5", "1_000.0_1", "١٢.٥", "1e1e1", "1.e2", ".5E-0", "-000", "0x10", "1\0"],
]


def unaltered_module() -> ModuleType:
    spec = importlib.util.spec_from_loader("_pydecimal", decimal.__loader__)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    assert module.Decimal is not Decimal
    return module


def some_digits(chance: random.Random) -> str:
    """Few kinds of digit make ties, carries and exact quotients likely."""
    alphabet = chance.choice(["0123456789", "0123456789", "09", "05", "9", "0", "0001", "49"])
    most = chance.choice([2, 2, 6, 6, 18, 30, 30, 60, 130])
    return "".join(chance.choices(alphabet, k=chance.randint(1, most)))


def some_text(chance: random.Random) -> str:
    if chance.random() < 0.04:
        return chance.choice(ODD_TEXTS)
    digits = some_digits(chance)
    point = chance.randint(0, len(digits))
    reach = chance.choice([0, 0, 0, 3, 12, 40, 300])
    exponent = f"{chance.choice('eE')}{chance.randint(-reach, reach)}" if reach else ""
    return f"{chance.choice(['', '', '-', '+'])}{digits[:point]}.{digits[point:]}{exponent}"


def some_case(chance: random.Random) -> dict[str, Any]:
    edge = 2 ** chance.choice([0, 30, 31, 32, 63, 64]) + chance.randint(-1, 1)
    return {
        "texts": [some_text(chance), some_text(chance), f"1e{chance.randint(-9, 3)}"],
        "n": chance.choice([1, -1]) * chance.choice([int(some_digits(chance)), edge]),
        "places": chance.randint(-4, 12),
        "specifier": "".join(map(chance.choice, SPECIFIER_PARTS)),
        "mode": chance.choice([*ROUNDINGS, None, "ROUND_SOMEHOW"]),
        "traps": chance.choice([[], [], [], ["InvalidOperation"], ["Inexact"], ["Rounded"]]),
        "settings": [
            {
                "prec": chance.choice([1, 2, 5, 9, 28, 28, 28, 50, 50, 130, 300]),
                "rounding": chance.choice(ROUNDINGS),
                "Emin": -chance.choice([999_999, 999_999, 999_999, 30, 4, 0]),
                "Emax": chance.choice([999_999, 999_999, 999_999, 30, 4, 0]),
                "clamp": chance.choice([0, 0, 1]),
                "capitals": chance.choice([0, 1]),
            }
            for _ in ("current", "given")
        ],
    }


def outcomes(module: ModuleType, case: dict[str, Any]) -> list[object]:
    """What each expression gives or raises, and the flags that it leaves."""
    module.setcontext(module.Context(traps=[]))
    names = dict(zip(["a", "b", "unit"], map(module.Decimal, case["texts"]), strict=True))
    traps = [getattr(module, name) for name in case["traps"]]
    current, given = (module.Context(traps=traps, **settings) for settings in case["settings"])
    names |= case | {"Decimal": module.Decimal, "c": given, "text": case["texts"][0]}
    module.setcontext(current)
    found: list[object] = []
    for expression, code in CODE.items():
        try:
            value = eval(code, names)
        except (ArithmeticError, ValueError, TypeError, KeyError) as error:
            value = error
        if isinstance(value, module.Decimal):
            value = (value._sign, value._int, value._exp, value._is_special)
        elif expression == "hash(a)" and names["a"].is_qnan():
            value = "its address"
        found.append((expression, repr(value), [*current.flags.values(), *given.flags.values()]))
        for context in (current, given):
            if any(context.flags.values()):
                context.clear_flags()
    return found


def compare_with_unaltered(seed: int, cases: int) -> None:
    chance, unaltered = random.Random(seed), unaltered_module()
    for _ in range(cases):
        case = some_case(chance)
        pairs = zip(outcomes(decimal, case), outcomes(unaltered, case), strict=True)
        for ours, expected in pairs:
            assert ours == expected, (ours, expected, case)


def ordinary_names() -> dict[str, Any]:
    decimal.setcontext(decimal.Context())
    return {
        "a": Decimal("-1234.5678"),
        "b": Decimal(2) / 3000,
        "unit": Decimal("0.01"),
        "n": 10**12,
        "places": 2,
        "text": "19.99",
        "specifier": ">12,.2f",
        "mode": decimal.ROUND_HALF_UP,
        "Decimal": Decimal,
        "c": decimal.Context(prec=50),
    }


def slow_expressions() -> list[str]:
    """Those that run any of `_pydecimal`'s code but `getcontext` on ordinary numbers."""
    names = ordinary_names()
    slow: list[str] = []

    def notice(frame: Any, *_: object) -> None:
        is_slow = frame.f_globals is vars(decimal) and frame.f_code.co_name != "getcontext"
        if is_slow and expression not in slow:
            slow.append(expression)

    for expression in CODE:
        sys.setprofile(notice)
        attempt(expression, names)
        sys.setprofile(None)
    return slow


def attempt(expression: str, names: dict[str, Any]) -> None:
    with suppress(decimal.DecimalException):
        eval(CODE[expression], names)


def check_for_leaks(rounds: int) -> None:
    """On the fast path, and where it gives up at a trap after the host has answered."""
    names = ordinary_names()
    context = decimal.getcontext()
    watched = [*names.values(), context, context.flags, names["a"]._int, names["b"]._exp]
    tracemalloc.start()
    for number in range(rounds):
        context.traps[decimal.Rounded] = bool(number % 2)
        context.clear_flags()
        for expression in CODE:
            attempt(expression, names)
        # The first rounds fill caches.
        if number == 1:
            counts = [*map(sys.getrefcount, watched)]
            before, _ = tracemalloc.get_traced_memory()
    after, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    # One leaked object a round would be several times this.
    assert after - before < 4 * rounds, (before, after)
    assert [*map(sys.getrefcount, watched)] == counts


def check_reuse() -> None:
    """A dead Decimal is used again with its str of digits, which nothing else may notice."""
    decimal.setcontext(decimal.Context())

    class Tagged(Decimal):
        pass

    kept: list[tuple[object, int]] = []
    references = sys.getrefcount(Tagged)
    for number in range(1000, 1400):
        made: Any = Decimal(number) + 0
        # A hash that was left from earlier digits would miss this key.
        assert made._int in {str(number)}
        if number % 7 == 0:
            kept.append((made._int, number))
        elif number % 7 == 1:
            kept.append((made.copy_abs(), number))
        elif number % 7 == 2:
            assert sys.intern(made._int) is sys.intern(str(number))
        elif number % 7 == 3:
            Tagged(number).__dict__["tag"] = made
        assert type(made) is Decimal
    assert all(str(value) == str(number) for value, number in kept)
    assert sys.getrefcount(Tagged) == references
