"""Reads the `python` command's options, and the environment variables that stand for them."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import NoReturn

USAGE = """\
usage: python3 [option] ... [-c cmd | -m mod | file | -] [arg] ...
-c cmd : run the program in cmd
-m mod : run a module as a script
-E     : ignore PYTHON* environment variables
-I     : isolate: implies -E, -P and -s
-O     : remove assert statements; -OO also removes docstrings
-P     : do not put the script's folder, or the working folder, on sys.path
-S     : leave installed packages off sys.path
-u     : do not buffer standard output and standard error
-V     : print the version
-W arg : add a warning filter, as action:message:category:module:lineno
-x     : skip the first line of the script
-X opt : utf8, int_max_str_digits=N, or one for the program to read in sys._xoptions
-B, -q, -R and -s describe what is always so here.
"""

_SWITCHES = frozenset("BEIOPRSVhqstux?")
_WITH_VALUE = frozenset("WXcm")
_LONG = {"--help": "h", "--version": "V"}
_ABSENT_SWITCHES = frozenset("bdiv")
_ABSENT_FEATURES = re.compile(
    "context_aware_warnings|cpu_count|dev|gil|importtime|lazy_imports|no_debug_ranges|perf|"
    "perf_jit|presite|showrefcount|thread_inherit_context|tracemalloc|warn_default_encoding"
)
"""The interpreter reads these only as it starts, which was before the image was made."""


class Options:
    """What a command line asks for."""

    def __init__(self, words: list[str]) -> None:
        self.switches: Counter[str] = Counter()
        self.warnings: list[str] = []
        self.features: dict[str, str | bool] = {}
        self.command: str | None = None
        self.module: str | None = None
        self.argv = self._read(iter(words))
        self.ignores_environment = "E" in self.switches or "I" in self.switches

    def variable(self, name: str) -> str:
        """One of Python's own environment variables, unless those are ignored."""
        return "" if self.ignores_environment else os.environ.get(name, "")

    def level(self, switch: str, variable: str) -> int:
        """How often a switch was given, or the number that its variable holds if that is more."""
        text = self.variable(variable)
        return max(self.switches[switch], int(text) if text.isdecimal() else int(bool(text)))

    def _read(self, words: Iterator[str]) -> list[str]:
        for word in words:
            if word == "--":
                return list(words) or [""]
            if word == "-" or not word.startswith("-"):
                return [word, *words]
            if word.startswith("--") and word not in _LONG:
                _refuse(f"Unknown option: {word}")
            if final := self._read_letters(_LONG.get(word, word[1:]), words):
                return [final, *words]
        return [""]

    def _read_letters(self, letters: str, words: Iterator[str]) -> str | None:
        """Gives `-c` or `-m`, after which the rest belongs to the program."""
        for index, letter in enumerate(letters):
            if letter in _ABSENT_SWITCHES:
                _refuse(f"The option -{letter} is not available in this sandbox.")
            if letter in _SWITCHES:
                self.switches[letter] += 1
                continue
            if letter not in _WITH_VALUE:
                _refuse(f"Unknown option: -{letter}")
            value = letters[index + 1 :] or next(words, None)
            if value is None:
                _refuse(f"Argument expected for the -{letter} option")
            return self._take_value(letter, value)
        return None

    def _take_value(self, letter: str, value: str) -> str | None:
        match letter:
            case "W":
                self.warnings.append(value)
                return None
            case "X":
                name, has_setting, setting = value.partition("=")
                if _ABSENT_FEATURES.fullmatch(name) or value == "utf8=0":
                    _refuse(f"The option -X {value} is not available in this sandbox.")
                self.features[name] = setting if has_setting else True
                return None
            case "c":
                self.command = value
            case _:
                self.module = value
        return f"-{letter}"


def _refuse(message: str) -> NoReturn:
    usage = USAGE.partition("\n")[0]
    print(message, usage, "Try `python -h' for more information.", sep="\n", file=sys.stderr)
    raise SystemExit(2)
