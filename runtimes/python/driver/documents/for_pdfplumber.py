"""Draws pdfplumber's pages. Setup has it call this in place of pypdfium2: see `add_wheels.py`."""

import io
from pathlib import Path
from typing import IO

from PIL import Image

from ..drawing import pdf_page_to_png


def get_page_image(
    *,
    stream: IO[bytes],
    path: Path | None,
    page_ix: int,
    resolution: float,
    password: str | None,
    **_: object,
) -> Image.Image:
    """Edges are smooth whatever `antialias` says: without that, thin rules can vanish."""
    if path and stream.closed:
        pdf = Path(path).read_bytes()
    else:
        stream.seek(0)
        pdf = stream.read()
    png = pdf_page_to_png(pdf, page_ix + 1, resolution=resolution, password=password)
    return Image.open(io.BytesIO(png)).convert("RGB")
