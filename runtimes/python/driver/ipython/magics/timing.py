"""`%time` and `%timeit`."""

import ast
import gc
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, repeat
from typing import Any

from . import code
from .code import Code
from .registry import Call, Takes, UsageError, magic

_SHORTEST_RUN = 0.2
"""In seconds. Without `-n`, a run has enough loops to last this long."""
_RUNS = 7
_TEMPLATE = """
def timed(__loops, __clock):
    __start = __clock()
    for __loop in __loops:
        pass
    return __clock() - __start
"""


@magic("%time", "%%time", takes=Takes.CODE)
def time_once(call: Call) -> object:
    """Run a statement or the rest of the cell, and print how long it took."""
    if call.name == "%%time":
        call.expect_no_words()
    parts = (Code.in_body(call) if call.name == "%%time" else Code.in_line(call)).compile()
    began, worked = time.perf_counter(), time.process_time()
    try:
        return code.run(parts, call)
    finally:
        wall, processor = time.perf_counter() - began, _duration(time.process_time() - worked)
        print(f"CPU times: user {processor}, sys: 0 ns, total: {processor}")
        print(f"Wall time: {_duration(wall)}")


@dataclass(frozen=True, repr=False)
class TimeitResult:
    """What `%timeit -o` gives. Times are in seconds, and for one loop except in `all_runs`."""

    loops: int
    all_runs: list[float]
    precision: int

    @property
    def repeat(self) -> int:
        return len(self.all_runs)

    @property
    def timings(self) -> list[float]:
        return [seconds / self.loops for seconds in self.all_runs]

    @property
    def best(self) -> float:
        return min(self.timings)

    @property
    def worst(self) -> float:
        return max(self.timings)

    @property
    def average(self) -> float:
        return sum(self.timings) / self.repeat

    @property
    def stdev(self) -> float:
        return math.dist(self.timings, [self.average] * self.repeat) / math.sqrt(self.repeat)

    def __str__(self) -> str:
        mean, spread = (_duration(each, self.precision) for each in (self.average, self.stdev))
        return (
            f"{mean} ± {spread} per loop (mean ± std. dev. of {_counted(self.repeat, 'run')}, "
            f"{_counted(self.loops, 'loop')} each)"
        )

    def __repr__(self) -> str:
        return f"<TimeitResult : {self}>"


@magic("%timeit", "%%timeit", takes=Takes.CODE, short="n:r:p:oq")
def time_repeatedly(call: Call) -> TimeitResult | None:
    """Time a statement, or the rest of the cell after the setup code on the first line.

    -n LOOPS, -r RUNS, -p DIGITS; -o gives the result, and -q prints nothing.
    """
    runs, precision = _number(call, "-r") or _RUNS, _number(call, "-p") or 3
    time_loops = _timer(call)
    tries = (first * 10**power for power in count() for first in (1, 2, 5))
    loops = _number(call, "-n") or next(n for n in tries if time_loops(n) >= _SHORTEST_RUN)
    result = TimeitResult(loops, [time_loops(loops) for _ in range(runs)], precision)
    if "-q" not in call.options:
        print(result)
    return result if "-o" in call.options else None


def _timer(call: Call) -> Callable[[int], float]:
    """A function that times so many loops. `timeit.Timer` would lose their line numbers."""
    if call.name == "%%timeit":
        setup, timed = Code.in_line(call).parse().body, Code.in_body(call)
    else:
        setup, timed = [], Code.in_line(call)
    statements = timed.parse()
    if not statements.body:
        raise UsageError(f"{call.name} was given nothing to time.")
    # Inside the template, a stray `return` or `break` would pass for a fast result.
    compile(statements, timed.file, "exec")
    module: Any = ast.parse(_TEMPLATE)
    for node in ast.walk(module):
        ast.copy_location(node, statements.body[0])
    function = module.body[0]
    function.body[1].body = statements.body
    function.body[:0] = setup
    compiled = compile(module, timed.file, "exec")
    timed.keep([compiled])
    scope, local = call.caller.f_globals, call.caller.f_locals
    made: dict[str, Any] = {}
    exec(compiled, scope if local is scope else {**scope, **local}, made)  # noqa: S102

    def time_loops(loops: int) -> float:
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return float(made["timed"](repeat(None, loops), time.perf_counter))
        finally:
            if was_collecting:
                gc.enable()

    return time_loops


def _number(call: Call, option: str) -> int:
    text = call.options.get(option, "0")
    if not text.isdecimal():
        raise UsageError(f"{call.name}: {option} takes a whole number, not {text!r}.")
    return int(text)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _duration(seconds: float, digits: int = 3) -> str:
    if seconds >= 60:
        return "{}min {}s".format(*divmod(round(seconds), 60))
    rounded = float(f"{seconds:.{digits}g}")
    units = ((1, "s"), (1e-3, "ms"), (1e-6, "μs"))
    size, unit = next((each for each in units if rounded >= each[0]), (1e-9, "ns"))
    return f"{rounded / size:g} {unit}"
