"""IPython's magics and shell commands. Importing a module of them adds them to the registry."""

from types import FrameType

from . import commands, names, output, scripts, settings, system, timing  # noqa: F401
from .expansion import expand, has_fields
from .registry import Call, UsageError, find

__all__ = ["UsageError", "check", "run"]


def run(name: str, line: str, body: str, caller: FrameType) -> object:
    """Run a magic, whose name includes its `%`, `%%` or `!`."""
    magic = find(name)
    line = expand(line, caller) if magic.expands else line
    return magic.run(Call(name, line, *magic.split(name, line), body, caller))


def check(name: str, line: str) -> None:
    """Raise what `run` would for an unknown name or option, as far as that can be told yet."""
    magic = find(name)
    if not (magic.expands and has_fields(line)):
        magic.split(name, line)
