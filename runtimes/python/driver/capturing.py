"""Keeps rich output back while a cell runs under `%%capture`."""

from collections.abc import Callable
from functools import partial

outputs: list[Callable[[], object]] | None = None
"""While output is captured: for each piece, a call that would deliver it."""


def deliver(output: Callable[..., object], *arguments: object) -> None:
    """Call a function that shows something, or keep the call if output is being captured."""
    if outputs is None:
        output(*arguments)
    else:
        outputs.append(partial(deliver, output, *arguments))
