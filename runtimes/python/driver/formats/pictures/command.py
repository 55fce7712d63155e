"""Calls `cellkeep-codec`, whose side is in `runtimes/toolbox/codecs`."""

import json
import struct
from collections.abc import Iterable
from typing import Any, NamedTuple

from ... import toolbox


class Block(NamedTuple):
    """A strip or a tile of a picture, compressed or not."""

    rows: int
    data: bytes


def run(task: str, settings: dict[str, Any], data: bytes, doing: str) -> bytes:
    """The output of a task. `doing` completes "cannot ..." if it fails."""
    return toolbox.run("cellkeep-codec", json.dumps({task: settings}), data=data, doing=doing)


def convert(task: str, form: dict[str, Any], blocks: Iterable[Block], doing: str) -> list[bytes]:
    """Have one process `compress` or `decompress` each of the blocks."""
    framed = b"".join(struct.pack("<II", rows, len(data)) + data for rows, data in blocks)
    output = run(task, form, framed, doing)
    converted, at = [], 0
    while at < len(output):
        (length,) = struct.unpack_from("<I", output, at)
        converted.append(output[at + 4 : at + 4 + length])
        at += 4 + length
    return converted
