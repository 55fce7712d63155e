"""Finds the calls that work natively, and keeps their results from one run to the next."""

import hashlib
import json
import math
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from sweep.interpreters import REQUIREMENTS, TOO_SLOW, Worker

SMALL, LARGE = 3_000, 70_000

# Calls are first tried on a few rows. There are more than the 64 dimensions that an array can
# have, so that an input which is taken for a shape fails at once.
_TRIAL = 100
_SECONDS = {_TRIAL: 0.5, SMALL: 1.0, LARGE: 3.0}
_SLOWEST_WHEN_SMALL = 0.12
_MOST_SECONDS_ON_A_FUNCTION = 1.5


class Case(NamedTuple):
    """A call that works natively."""

    expression: str
    rows: int
    result: dict[str, Any]
    is_repeatable: bool


class Reference:
    """Native results."""

    def __init__(self, worker: Worker, folder: Path) -> None:
        self._worker = worker
        self._spent = 0.0
        here = Path(__file__).parent
        names = ("digests.py", "inputs.py", "interpreters.py", "worker.py")
        sources = (REQUIREMENTS, *(here / name for name in names))
        version = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
        self._path = folder / f"native-{version[:12]}.jsonl"
        lines = self._path.read_text().splitlines() if self._path.exists() else []
        self._known: dict[str, Any] = dict(map(json.loads, lines))

    def cases(self, function: dict[str, Any]) -> Iterator[Case]:
        """The calls of one entry of the catalogue, at each size that fits the bounds."""
        most = function.get("most", 0)
        working = list(islice(filter(self._works, function.get("tried", [])), most))
        flagged = [
            f"{call[:-1]}{'' if call.endswith('()') else ', '}{flag})"
            for call in working[: math.ceil(most / 3)]
            for flag in function["flags"]
        ]
        for call in function.get("written", []):
            yield from self._at_each_size(call)
        self._spent = 0.0
        for call in chain(working, filter(self._works, flagged)):
            if self._spent < _MOST_SECONDS_ON_A_FUNCTION:
                yield from self._at_each_size(call)

    def error(self, call: str) -> str | None:
        """Why a call fails on a few rows, if it does."""
        return self._answer(call, _TRIAL).get("error")

    def _works(self, call: str) -> bool:
        return self.error(call) is None

    def _at_each_size(self, call: str) -> Iterator[Case]:
        trial = self._answer(call, _TRIAL)
        if "error" in trial:
            return
        is_repeatable = trial["result"] == self._answer(call, _TRIAL, attempt=2).get("result")
        largest = max((math.prod(part["shape"]) for part in trial["result"].values()), default=0)
        if largest > 2 * _TRIAL**2:
            return
        small = self._answer(call, SMALL)
        if "error" in small:
            return
        yield Case(call, SMALL, small["result"], is_repeatable)
        if largest < _TRIAL**2 / 4 and small["seconds"] < _SLOWEST_WHEN_SMALL:
            large = self._answer(call, LARGE)
            if "error" not in large:
                yield Case(call, LARGE, large["result"], is_repeatable)

    def _answer(self, call: str, rows: int, attempt: int = 1) -> dict[str, Any]:
        key = f"{attempt} {rows} {call}"
        if key not in self._known:
            self._known[key] = self._worker.ask(expression=call, rows=rows, seconds=_SECONDS[rows])
            with self._path.open("a") as file:
                print(json.dumps([key, self._known[key]]), file=file)
        answer: dict[str, Any] = self._known[key]
        self._spent += (
            _SECONDS[rows] if answer.get("error") == TOO_SLOW else answer.get("seconds", 0)
        )
        return answer
