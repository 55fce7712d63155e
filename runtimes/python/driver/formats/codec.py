"""Calls the service for a file format, and raises its failures as a native library would."""

from typing import Any

from .. import services


def call(
    service: str, header: dict[str, Any], *body: bytes | memoryview, doing: str
) -> services.Answer:
    """The answer's header and bytes. `doing` completes "cannot ..." if the service fails."""
    try:
        return services.call(service, header, *body)
    except services.ServiceError as error:
        kind = MemoryError if error.code == "ERR_OUT_OF_MEMORY" else OSError
        raise kind(f"cannot {doing}: {error}") from None
