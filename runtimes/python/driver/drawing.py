"""Draws an SVG or a page of a PDF. What could not be drawn is told in the reply's notice."""

import base64

from . import toolbox
from .figures import LONGEST_SIDE


def svg_to_png(svg: bytes) -> bytes:
    """Draw on white, at the SVG's own size if a reply can hold that. Raises `OSError`."""
    answer = toolbox.run(
        "cellkeep-draw", "--svg", f"--at-most={LONGEST_SIDE}", data=svg, doing="draw the SVG"
    )
    return base64.b64decode(answer.splitlines()[-1])


def pdf_page_to_png(
    pdf: bytes,
    page: int = 1,
    *,
    resolution: float = 100,
    password: str | None = None,
) -> bytes:
    """Draw the page, counted from 1, as a viewer shows it. Raises `OSError`."""
    return toolbox.run(
        "pdftoppm",
        *("-png", "-cropbox", "-singlefile", "-f", str(page), "-r", str(float(resolution))),
        *("-upw", password or ""),
        data=pdf,
        doing=f"draw page {page} of the PDF",
    )
