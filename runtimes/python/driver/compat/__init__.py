"""Makes this WASI build behave as native Python does, or fail with the reason where it cannot."""

from . import (
    array_files,
    databases,
    event_loop,
    floats,
    fonts,
    index_arguments,
    integers,
    locales,
    pools,
    refusals,
    strftime,
    system,
    time_zones,
)


def install() -> None:
    """Apply every change. Each module's docstring says what differs and why."""
    for module in (
        array_files,
        databases,
        event_loop,
        floats,
        fonts,
        integers,
        index_arguments,
        locales,
        pools,
        refusals,
        strftime,
        system,
        time_zones,
    ):
        module.install()
