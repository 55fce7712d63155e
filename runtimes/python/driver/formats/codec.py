"""Calls a codec in the host. A request and its answer are each a line of JSON, then bytes."""

from typing import Any

from .. import host


def call(
    verb: str, header: dict[str, Any], *body: bytes | memoryview, doing: str
) -> tuple[dict[str, Any], memoryview]:
    """The answer's header and bytes. `doing` completes "cannot ..." if the codec fails."""
    answer = host.call(verb, host.to_json(header), b"\n", *body)
    end = answer.index(b"\n")
    fields = host.from_json(answer[:end])
    if "error" in fields:
        kind = MemoryError if fields.get("out_of_memory") else OSError
        raise kind(f"cannot {doing}: {fields['error']}")
    return fields, memoryview(answer)[end + 1 :]
