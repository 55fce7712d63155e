"""Decimals among contexts, threads, subclasses and other libraries."""

import asyncio
import copy
import decimal
import json
import pickle
import sqlite3
import statistics
import threading
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal, getcontext, localcontext
from fractions import Fraction
from typing import Any

import pandas as pd

price, cent = Decimal("19.995"), Decimal("0.01")
total = (price * 3).quantize(cent, rounding=ROUND_HALF_UP)
print(repr(total), total.as_tuple(), f"{total * 1000:>12,.1f}", round(price, 2), round(price))
print(pickle.loads(pickle.dumps(total)), copy.deepcopy(total) is total, Fraction(total))
print({Decimal("2.50"): "found"}[2.5], hash(total) == hash(Fraction(total)), hash(Decimal(-1)))
print(total < 60.0, total == Fraction(5999, 100), total == "59.99", total + True, Decimal(value=7))


def third() -> Decimal:
    return Decimal(1) / 3


def raised(context: decimal.Context) -> list[str]:
    return sorted(signal.__name__ for signal, is_set in context.flags.items() if is_set)


getcontext().clear_flags()
with localcontext(prec=5, rounding=ROUND_DOWN) as inner:
    print(2 * third(), raised(inner))
    inner.prec = 50
    print(third())
    inner.traps[decimal.Inexact] = True
    try:
        third()
    except decimal.Inexact:
        print("trapped", Decimal(1) / 4)
print(raised(getcontext()), third(), raised(getcontext()))


def in_thread() -> None:
    getcontext().prec = 3
    print(third())


async def in_task(digits: int) -> Decimal:
    with localcontext(prec=digits):
        await asyncio.sleep(0)
        return third()


async def in_tasks() -> None:
    print(await asyncio.gather(in_task(2), in_task(4)))


thread = threading.Thread(target=in_thread)
thread.start()
thread.join()
asyncio.run(in_tasks())
print(third())


class Money(Decimal):
    def __radd__(self, other: Any) -> Any:
        return "reflected"

    def __str__(self) -> str:
        return "$" + super().__str__()


class Plain(Decimal):
    pass


class Foreign:
    def __rmul__(self, other: object) -> str:
        return "foreign"


print(cent + Money(1), Money(1) + cent, str(Money("2.5")), cent * Foreign())
print(type(Plain(1)).__name__, type(-Plain(1)).__name__, Decimal("NaN1") + Plain("NaN2"))
for mistake in [
    "cent + 1.5",
    "cent + '1'",
    "cent * None",
    "cent / 0",
    "Decimal('1,5')",
    "Decimal(None)",
    "cent.quantize()",
    "cent.quantize(0.1)",
    "Decimal(10**30).quantize(cent)",
    "round(cent, 1.0)",
    "setattr(Decimal, '__add__', None)",
]:
    try:
        eval(mistake)
    except (TypeError, ArithmeticError) as error:
        print(mistake, type(error).__name__)

amounts = json.loads("[1.10, 2.25, 3.05]", parse_float=Decimal)
print(sum(amounts), statistics.mean(amounts), statistics.stdev(amounts), max(amounts))
sqlite3.register_adapter(Decimal, str)
print(sqlite3.connect(":memory:").execute("select ?", [total]).fetchone())
column = pd.Series([*amounts, Decimal("NaN")])
print(pd.api.types.infer_dtype(column), column.isna().sum(), (column[:3] * 2).sum())
