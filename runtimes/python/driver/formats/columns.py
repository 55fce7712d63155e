"""A Parquet column as it passes to and from the host: a JSON description and three buffers.

The buffers of a column come before those of its children. `src/services/parquet/column.rs`
is the other side.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class Column:
    """Values of one type, any of which may be null."""

    name: str
    kind: dict[str, Any]
    """`type`, and what that type takes: `unit`, `zone`, `precision`, `scale`."""
    valid: Any
    """An array of bools, one for each value."""
    values: bytes | memoryview = b""
    """Little-endian values of one width, nulls included, or strings end to end."""
    lengths: Any = ()
    """For strings, the bytes in each. For lists and maps, the items of the child in each."""
    children: list["Column"] = field(default_factory=list)

    def describe(self) -> dict[str, Any]:
        """The JSON for the host."""
        return {
            "name": self.name,
            "kind": self.kind,
            "sizes": [len(buffer) for buffer in self._own_buffers()],
            "children": [child.describe() for child in self.children],
        }

    def buffers(self) -> Iterator[memoryview]:
        """The bytes for the host."""
        yield from self._own_buffers()
        for child in self.children:
            yield from child.buffers()

    def _own_buffers(self) -> list[memoryview]:
        return [as_bytes(self.valid, "?"), as_bytes(self.lengths, "<u4"), memoryview(self.values)]


def as_bytes(values: Any, dtype: Any) -> memoryview:
    """The bytes of `values` as an array of `dtype`."""
    return memoryview(np.ascontiguousarray(values, dtype).view(np.uint8))


def unpack(descriptions: list[dict[str, Any]], body: memoryview) -> list[Column]:
    """The columns in an answer from the host."""
    at = 0

    def take(size: int) -> memoryview:
        nonlocal at
        at += size
        return body[at - size : at]

    def column(description: dict[str, Any]) -> Column:
        valid, lengths, values = map(take, description["sizes"])
        return Column(
            description["name"],
            description["kind"],
            np.frombuffer(valid, "?"),
            values,
            np.frombuffer(lengths, "<u4"),
            [column(child) for child in description["children"]],
        )

    return [column(description) for description in descriptions]
