"""The table of magics, and what each is given when it runs."""

import getopt
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from types import FrameType


class UsageError(Exception):
    """A magic does not exist, or cannot do what it was asked."""

    # A traceback then prints the bare name.
    __module__ = "builtins"


class Takes(Enum):
    """How the rest of a magic's line is read."""

    TEXT = auto()
    """As it is, with variables expanded."""
    WORDS = auto()
    """As options and words that may be quoted, with variables expanded."""
    CODE = auto()
    """As options and then Python, in which `{` and `$` are not special."""


@dataclass(frozen=True)
class Call:
    """One use of a magic."""

    name: str
    line: str
    options: dict[str, str]
    """Each with its dashes. A flag's value is empty."""
    words: list[str]
    """What is not an option. Text or code is a single word, or none if it is empty."""
    body: str
    caller: FrameType

    @property
    def text(self) -> str:
        """The line without its options."""
        return " ".join(self.words)

    def only_word(self, what: str) -> str:
        """The one word that the magic needs, which is `what`."""
        if len(self.words) != 1:
            raise UsageError(f"{self.name} takes one {what}, and was given {self.words or 'none'}.")
        return self.words[0]

    def expect_no_words(self) -> None:
        """Refuse words that the magic would ignore."""
        if self.words:
            raise UsageError(f"{self.name} does not take {self.text!r} on its line.")


Run = Callable[[Call], object]


@dataclass(frozen=True)
class Magic:
    """A magic's function, and the options that it has, in the notation of `getopt`."""

    run: Run
    takes: Takes
    short: str
    long: tuple[str, ...]

    @property
    def expands(self) -> bool:
        """Whether `{x}` and `$x` in its line stand for values."""
        return self.takes is not Takes.CODE

    def split(self, name: str, line: str) -> tuple[dict[str, str], list[str]]:
        """The options in a line, and its other words."""
        try:
            if self.takes is Takes.WORDS:
                options, words = getopt.gnu_getopt(shlex.split(line), self.short, self.long)
                return dict(options), words
            words = line.split()
            options, rest = getopt.getopt(words, self.short) if self.short else ([], words)
            taken = len(words) - len(rest)
            return dict(options), line.strip().split(maxsplit=taken)[taken:]
        except getopt.GetoptError as error:
            known = [f"-{letter}" for letter in self.short if letter.isalpha()]
            known += [f"--{option.rstrip('=')}" for option in self.long]
            offer = f"Its options here are {', '.join(known)}." if known else "It has none here."
            raise UsageError(f"{name}: {error}. {offer}") from None
        except ValueError as error:
            raise UsageError(f"{name}: {error}") from None


MAGICS: dict[str, Magic] = {}


def magic(
    *names: str, takes: Takes = Takes.WORDS, short: str = "", long: tuple[str, ...] = ()
) -> Callable[[Run], Run]:
    """Register a function under each of `names`. Its docstring is what `%name?` prints."""

    def register(run: Run) -> Run:
        MAGICS.update(dict.fromkeys(names, Magic(run, takes, short, long)))
        return run

    return register


def find(name: str) -> Magic:
    """The magic of that name, or an error that says which there are."""
    if name in MAGICS:
        return MAGICS[name]
    if f"%{name}" in MAGICS:
        raise UsageError(f"{name} is not a line magic. Begin the cell with %{name}.")
    if name[1:] in MAGICS:
        raise UsageError(f"{name} is not a cell magic. Write {name[1:]}, with one %.")
    raise UsageError(f"The magic {name} is not available in this sandbox. It has {listing()}.")


def listing() -> str:
    """The names of all magics."""
    return " ".join(sorted(name for name in MAGICS if name.startswith("%")))
