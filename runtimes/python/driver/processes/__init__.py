"""Starts programs, on the host's process layer. `docs/processes.md` defines its services."""

from . import children, descriptors, popen


def install() -> None:
    """Give `os` its functions for processes and pipes, and make `subprocess` use them."""
    descriptors.install()
    children.install()
    popen.install()
