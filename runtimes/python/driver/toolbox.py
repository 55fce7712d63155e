"""Has a command of the toolbox read or draw a document, in a process of its own."""

import os
from signal import SIGKILL
from subprocess import PIPE, Popen

from . import current, services
from .processes.calls import as_system_error


def run(command: str, *arguments: str, data: bytes | memoryview = b"", doing: str) -> bytes:
    """Give the command `data` as its input, and return its output.

    `doing` completes "cannot ..." if it fails: in a `MemoryError` if it was refused memory, and
    otherwise in an `OSError` with what it said. If it succeeds, what it said becomes a notice.
    """
    try:
        reader, writer = services.call("pipe", None, data).header
    except services.ServiceError as error:
        raise as_system_error(error) from None
    os.close(writer)
    try:
        # The cell's own folder and environment may be anything, and must not change the answer.
        process = Popen(
            [f"/usr/bin/{command}", *arguments],
            stdin=reader,
            stdout=PIPE,
            stderr=PIPE,
            cwd="/",
            env={},
        )
    except OSError as error:
        raise OSError(f"cannot {doing}: {error.strerror}") from None
    finally:
        os.close(reader)
    with process:
        try:
            output, said = process.communicate()
        except BaseException:
            process.kill()
            raise
    report(command, process.returncode, said, doing=doing)
    return output


def report(command: str, status: int, said: bytes, *, doing: str) -> None:
    """Raise if a command failed, and otherwise make notices of what it said."""
    if status == -SIGKILL:
        raise MemoryError(f"cannot {doing}: it needs more memory than the cell may use")
    text = said.decode(errors="replace").strip()
    lines = [line.removeprefix(f"{command}: ") for line in text.splitlines()]
    if status:
        raise OSError(f"cannot {doing}: {' '.join(lines)}")
    for line in lines:
        current.notify(line)
