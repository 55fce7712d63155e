"""Sends figures and images to the host as PNG, each once."""

import io
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
from matplotlib import font_manager
from matplotlib._pylab_helpers import Gcf
from matplotlib.figure import Figure
from PIL import Image

from . import current, host
from .patching import replace

LONGEST_SIDE = 2000
"""In pixels. Models' providers refuse, or shrink, larger images."""

_MOST_BYTES = 3 << 20
"""Under the host's limit, and under the providers' 5 MB once it is in base64."""

_full_in = -1
"""The last request whose reply had no room for more images."""


def install() -> None:
    """Make `show` send figures, whichever backend a cell selects."""
    plt.switch_backend("agg")
    replace(plt, "show", lambda *_, **__: show_open())
    replace(Figure, "show", lambda figure, *_, **__: _show_figure(figure))


def warm_up(figure: Figure) -> None:
    """Draw a figure for the imports and caches that it brings, leaving no font file open."""
    _render(figure)
    close_all()
    font_manager._get_font.cache_clear()


def any_open() -> bool:
    """Whether pyplot holds a figure."""
    return bool(Gcf.figs)


def close_all() -> None:
    """Close pyplot's figures without showing them."""
    Gcf.destroy_all()


def show_open() -> None:
    """Send and close pyplot's figures."""
    for number in sorted(Gcf.figs):
        _show_figure(Gcf.figs[number].canvas.figure)


def show(value: Any) -> bool:
    """Send `value` if it is a figure or an image, and say whether it was."""
    if issubclass(type(value), Figure):
        _show_figure(value)
    elif issubclass(type(value), Image.Image):
        if value.width and value.height:
            _send(lambda: _encode(value))
    else:
        return False
    return True


def _show_figure(figure: Figure) -> None:
    Gcf.destroy_fig(figure)
    # Every figure has one child, its background.
    if len(figure.get_children()) > 1:
        _send(lambda: _render(figure))


def _send(encode: Callable[[], bytes]) -> None:
    """Once the reply is full, the host only counts images, so no time is spent drawing them."""
    global _full_in
    if host.call("figure", b"" if _full_in == current.number else encode()) == b"full":
        _full_in = current.number


def _render(figure: Figure) -> bytes:
    dpi = min(figure.dpi, LONGEST_SIDE / max(figure.get_size_inches()))
    png = io.BytesIO()
    with mpl.rc_context({"savefig.transparent": False}):
        figure.savefig(png, format="png", dpi=dpi, bbox_inches="tight")
    # The tight box grows to hold labels, however far outside the figure they lie.
    with Image.open(png) as image:
        fits = max(image.size) <= LONGEST_SIDE and png.getbuffer().nbytes <= _MOST_BYTES
        return png.getvalue() if fits else _encode(image)


def _encode(image: Image.Image) -> bytes:
    if image.mode not in ("1", "L", "LA", "I;16", "P", "RGB", "RGBA"):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    scale = min(1, LONGEST_SIDE / max(image.size))
    while True:
        png = io.BytesIO()
        size = tuple(max(1, round(side * scale)) for side in image.size)
        image.resize(size).save(png, "PNG", icc_profile=None)
        if png.tell() <= _MOST_BYTES:
            return png.getvalue()
        scale *= 0.9 * (_MOST_BYTES / png.tell()) ** 0.5
