"""The channel to the host. A frame is a verb, a newline and a payload."""

import json
from typing import Any

from _host import call as _call

# Bound now, so that a cell which patches `json` cannot break the protocol.
_decode = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def call(verb: str, *payload: bytes | memoryview) -> bytes:
    """Send one frame, and return the host's answer."""
    answer: bytes = _call(b"".join((verb.encode(), b"\n", *payload)))
    return answer


def to_json(value: object) -> bytes:
    """JSON on one line. Lone surrogates, which the host would refuse, become question marks."""
    return _encode(value).encode("utf-8", "replace")


def from_json(text: bytes) -> dict[str, Any]:
    """A JSON object from the host."""
    value: dict[str, Any] = _decode(text.decode())[0]
    return value
