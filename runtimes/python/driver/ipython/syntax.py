"""Translates IPython's syntax into calls of the shell, each on the line where it was typed."""

import ast
import builtins
import re
import tokenize
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from .. import sources
from .shell import SHELL

# Not `get_ipython`, a name that a cell may give to something else.
_SHELL_NAME = "__cellkeep_shell__"
_BLANKS = " \t\f"

_COMMAND = re.compile(r"!(?!=)|%%?[^\W\d]")
_CELL_MAGIC = re.compile(r"%%[^\W\d]\w*+(?!\?)")
_SUBJECT = r"%{0,2}[^\W\d]\w*(?:\.\w+|\[-?\d+\])*"
_HELP = re.compile(rf"\?\??\s*{_SUBJECT}|{_SUBJECT}\?\??")
_BARE_PIP = re.compile(r"pip\s+(?:install|list|freeze|show)\b.*")


@dataclass(frozen=True)
class _Command:
    """A piece of IPython's syntax. It runs from `column` of one line to the end of another."""

    first: int
    last: int
    column: int
    name: str
    """With its `%` or `%%`. A shell command is named `!`, or `!!` if its output is wanted."""
    line: str
    body: str = ""

    def as_python(self) -> str:
        if self.name.startswith("%%"):
            call = f"run_cell_magic{self.name[2:], self.line, self.body}"
        elif self.name.startswith("%"):
            call = f"run_line_magic{self.name[1:], self.line}"
        else:
            call = f"{'system' if self.name == '!' else 'getoutput'}({self.line!r})"
        return f"{_SHELL_NAME}.{call}"


def parse(source: str, name: str, flags: int, as_python: SyntaxError) -> ast.Module:
    """Parse a cell that failed with `as_python`, which is raised if it has nothing of IPython's."""
    typed = sources.lines_of(source)
    translated, commands = _translate(source, typed)
    if not commands:
        raise as_python
    try:
        with warnings.catch_warnings(record=True) as warned:
            tree: ast.Module = compile(translated, name, "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        if any(command.first + 1 == error.lineno for command in commands):
            error.text, error.offset = typed[(error.lineno or 1) - 1], None
        raise
    for warning in warned:
        # The first attempt has warned of the lines that it reached.
        if warning.lineno > commands[0].first:
            warnings.showwarning(warning.message, warning.category, name, warning.lineno)
    _restore_positions(tree, typed, commands)
    _check(tree, typed, commands)
    vars(builtins)[_SHELL_NAME] = SHELL
    return tree


def _translate(source: str, typed: list[str]) -> tuple[str, list[_Command]]:
    lines = typed.copy()
    commands = []
    top = next((number for number, line in enumerate(typed) if line.strip()), 0)
    margin = typed[top][: _indentation(typed[top])]
    for number, command in _statements(source, typed, top):
        if command:
            commands.append(command)
            before = typed[command.first][: command.column]
            lines[command.first] = f"{before}{command.as_python()}\n"
            lines[command.first + 1 : command.last + 1] = "\n" * (command.last - command.first)
        if lines[number].startswith(margin):
            # IPython takes an indented cell. Python skips form feeds, and the columns stay right.
            lines[number] = "\f" * len(margin) + lines[number].removeprefix(margin)
    return "".join(lines), commands


def _statements(source: str, typed: list[str], top: int) -> Iterator[tuple[int, _Command | None]]:
    """The first line of each statement, and the command that is in it if there is one."""
    column = _indentation(typed[top])
    if _CELL_MAGIC.match(typed[top], column):
        name, line = _first_word(typed[top])
        yield top, _Command(top, len(typed) - 1, column, name, line, _body(source, top, column))
        return
    if _BARE_PIP.fullmatch(source.strip()):
        yield top, _Command(top, top, column, *_first_word(f"%{source.strip()}"))
        return
    number = top
    while number < len(typed):
        try:
            last, command = _statement(typed, number)
        except (tokenize.TokenError, SyntaxError, UnicodeError):
            # The compiler has better words for the mistake.
            last, command = len(typed), None
        yield number, command
        number = last + 1


def _statement(typed: list[str], first: int) -> tuple[int, _Command | None]:
    """The last line of the statement that begins at `first`, and its command."""
    column, text = _indentation(typed[first]), typed[first].strip()
    if _HELP.fullmatch(text):
        name = "%pinfo2" if "??" in text else "%pinfo"
        return first, _Command(first, first, column, name, text.strip("? \t"))
    if _COMMAND.match(text):
        command = _command(typed, first, column, is_assigned=False)
        return command.last, command
    # Tokens are made as they are asked for, so a command's stray quotes are never read as Python.
    lines = chain(islice(typed, first, None), [""])
    depth = 0
    for token in tokenize.generate_tokens(lines.__next__):
        number, column = first + token.end[0] - 1, token.end[1]
        if token.type == tokenize.NEWLINE or (token.type == tokenize.NL and depth <= 0):
            return number, None
        if token.type != tokenize.OP:
            continue
        depth += (token.string in "([{") - (token.string in ")]}")
        if token.string == "=" and not depth:
            column += _indentation(typed[number][column:])
            if _COMMAND.match(typed[number], column) and not typed[number].startswith("%%", column):
                command = _command(typed, number, column, is_assigned=True)
                return command.last, command
    return len(typed), None


def _command(typed: list[str], first: int, column: int, *, is_assigned: bool) -> _Command:
    last, text = first, typed[first][column:]
    while text.endswith("\\\n") and last + 1 < len(typed):
        last += 1
        text = f"{text[:-2]} {typed[last]}"
    if text.startswith("%"):
        return _Command(first, last, column, *_first_word(text))
    name = "!!" if is_assigned or text.startswith("!!") else "!"
    return _Command(first, last, column, name, text[1:].removeprefix("!").rstrip())


def _body(source: str, top: int, margin: int) -> str:
    """What follows a cell magic's line, with its own line ends, and with one at its end."""
    body = "".join(re.split(r"\r\n?|\n", source, maxsplit=top + 1)[top + 1 :])
    body = re.sub(rf"(?m)^[ \t]{{0,{margin}}}", "", body)
    return body if body.endswith("\n") or not body else body + "\n"


def _first_word(text: str) -> tuple[str, str]:
    word, *rest = text.strip().split(maxsplit=1)
    return word, "".join(rest)


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip(_BLANKS))


def _restore_positions(tree: ast.Module, typed: list[str], commands: list[_Command]) -> None:
    """Make each call span what was typed, which is what a traceback shows and underlines."""
    spans = {
        command.first + 1: (
            len(typed[command.first][: command.column].encode()),
            len(typed[command.first].rstrip().encode()),
        )
        for command in commands
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.expr | ast.stmt) and node.end_lineno in spans:
            start, end = spans[node.end_lineno]
            if (node.end_col_offset or 0) > start:
                node.end_col_offset = end
            if node.lineno == node.end_lineno:
                node.col_offset = min(node.col_offset, start)


def _check(tree: ast.Module, typed: list[str], commands: list[_Command]) -> None:
    """Refuse a magic before other lines have run. One in a block may be caught or skipped."""
    # Not at the top, since a cell with an ordinary mistake has no use for them.
    from .magics import UsageError, check

    top, *others = (number for number, line in enumerate(typed) if line.strip())
    simple = {node.end_lineno for node in tree.body if isinstance(node, ast.Expr | ast.Assign)}
    for command in commands:
        try:
            if command.name.startswith("%%") and command.first != top:
                raise UsageError(f"{command.name} must begin its cell, even before any comment.")
            if others and command.first + 1 in simple:
                check(command.name, command.line)
        except UsageError as error:
            error.add_note(f"This is in line {command.first + 1}. No line of the cell has run.")
            raise
