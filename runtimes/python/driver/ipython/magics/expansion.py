"""Puts values in place of `{expression}` and `$name` in a command, by IPython's rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from string import Formatter
from types import FrameType

from ... import cells, current

_DOLLAR = re.compile(r"\$(\$?[\w.]+)")


@dataclass(frozen=True)
class _Field:
    expression: str
    conversion: str | None = None
    is_in_braces: bool = False


def has_fields(line: str) -> bool:
    """Whether expanding could change the line."""
    return any(mark in line for mark in "{}$")


def expand(line: str, caller: FrameType) -> str:
    """If any field cannot be evaluated, the whole line stays as it is: it may be the shell's."""
    if not has_fields(line):
        return line
    try:
        pieces = list(_pieces(line))
    except ValueError:
        return line
    names = {**cells.namespace, **caller.f_globals, **caller.f_locals}
    texts = []
    for piece in pieces:
        if isinstance(piece, str):
            texts.append(piece)
            continue
        try:
            value = eval(piece.expression, names)
            texts.append(format(Formatter().convert_field(value, piece.conversion)))
        except Exception as error:  # noqa: BLE001 - the expression is the user's.
            if any(_names_a_variable(each, names) for each in pieces):
                current.notify(
                    f"As in IPython, nothing in line {caller.f_lineno} was expanded, since "
                    f"evaluating `{piece.expression}` raised {type(error).__name__}. Write $$NAME, "
                    "{{ and }} for the shell's own, and format values beforehand."
                )
            return line
    return "".join(texts)


def _pieces(line: str) -> Iterator[str | _Field]:
    for text, expression, after_colon, conversion in Formatter().parse(line):
        start = 0
        for dollar in _DOLLAR.finditer(text):
            is_in_single_quotes = text.count("'", dollar.end()) % 2
            if not is_in_single_quotes:
                yield text[start : dollar.start()]
                yield dollar[1] if dollar[1].startswith("$") else _Field(dollar[1])
                start = dollar.end()
        yield text[start:]
        if expression is not None:
            # A colon belongs to a slice, and does not begin a format.
            whole = f"{expression}:{after_colon}" if after_colon else expression
            yield _Field(whole, conversion, is_in_braces=True)


def _names_a_variable(piece: str | _Field, names: dict[str, object]) -> bool:
    if isinstance(piece, str) or not piece.is_in_braces:
        return False
    return any(word in names for word in re.findall(r"\w+", piece.expression))
