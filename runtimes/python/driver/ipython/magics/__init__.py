"""IPython's magics and shell commands. Importing a module of them adds them to the registry."""

from types import FrameType

from .expansion import expand
from .registry import Call, find


def run(name: str, line: str, body: str, caller: FrameType) -> object:
    """Run a magic, whose name includes its `%`, `%%` or `!`."""
    magic = find(name)
    line = expand(line, caller) if magic.expands else line
    return magic.run(Call(name, *magic.split(name, line), body, caller))
