"""Fits the libraries for Word, PowerPoint, Excel and PDF files to the sandbox."""

from . import for_pypdf, office


def install() -> None:
    """Prepare the changes. Each is made when a cell first imports its library."""
    for_pypdf.install()
    office.install()
