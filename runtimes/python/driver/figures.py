"""Sends figures and images to the host as PNG, each once."""

import io
import weakref
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
from matplotlib import font_manager
from matplotlib._pylab_helpers import Gcf
from matplotlib.figure import Figure
from PIL import Image, ImageOps

from . import capturing, current, host
from .held import Held
from .patching import replace

LONGEST_SIDE = 2000
"""In pixels. Models' providers refuse, or shrink, larger images."""

_MOST_BYTES = 3 << 20
"""Under the host's limit, and under the providers' 5 MB once it is in base64."""

_full_in = -1
"""The last request whose reply had no room for more images."""

held: Held[bytes] = Held()
"""The pictures from a cell's first `clear_output` or display id on."""

_displayed: weakref.WeakSet[Figure] = weakref.WeakSet()
"""Figures that were sent and left open. They are sent again only if they change."""


def install() -> None:
    """Make `show` send figures, whichever backend a cell selects."""
    plt.switch_backend("agg")
    replace(plt, "show", lambda *_, **__: show_open())
    replace(Figure, "show", lambda figure, *_, **__: _show_and_close(figure))
    replace(Image.Image, "show", lambda image, *_, **__: _show_image(image))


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


def drop_open() -> None:
    """Close the figures that could not be drawn, and say so."""
    if Gcf.figs:
        current.notify(f"Open figures were closed without being drawn: {len(Gcf.figs)}.")
        close_all()


def show_open() -> None:
    """Send and close pyplot's figures."""
    for number in sorted(Gcf.figs):
        figure = Gcf.figs[number].canvas.figure
        if figure in _displayed and not figure.stale:
            Gcf.destroy_fig(figure)
        else:
            _show_and_close(figure)


def show(value: Any, display_id: object = None) -> bool:
    """Send `value` if it is a figure or an image, and not empty. Say whether it was sent."""
    if issubclass(type(value), Figure) and _has_content(value):
        _send(lambda: _render(value), display_id)
        _displayed.add(value)
        value.stale = False
    elif issubclass(type(value), Image.Image) and value.width and value.height:
        _send(lambda: _encode(value), display_id)
    else:
        return False
    return True


def show_file(read: Callable[[], bytes], display_id: object = None) -> None:
    """Send the picture that `read` gives, in any format that Pillow opens."""

    def encode() -> bytes:
        with Image.open(io.BytesIO(read())) as image:
            if getattr(image, "is_animated", False):
                current.notify("Of a picture with several frames, only the first is shown.")
            return _encode(ImageOps.exif_transpose(image))

    _send(encode, display_id)


def send_held() -> None:
    """Send the pictures that waited for the end of the cell."""
    pictures, replaced = held.take()
    for png in pictures:
        host.call("figure", png)
    if replaced:
        current.notify(f"Pictures that the cell cleared or updated were left out: {replaced}.")


def _show_and_close(figure: Figure) -> None:
    Gcf.destroy_fig(figure)
    if _has_content(figure):
        _send(lambda: _render(figure))


def _show_image(image: Image.Image) -> None:
    if not show(image):
        current.notify("An image without pixels cannot be shown.")


def _has_content(figure: Figure) -> bool:
    # Every figure has one child, its background.
    return len(figure.get_children()) > 1


def _send(encode: Callable[[], bytes], display_id: object = None) -> None:
    """Once the reply is full, the host only counts images, so no time is spent drawing them."""
    global _full_in
    if capturing.outputs is not None:
        png = encode()
        capturing.deliver(_send, lambda: png, display_id)
    elif _full_in == current.number:
        host.call("figure", b"")
    elif held or display_id is not None:
        held.add(encode(), display_id)
    elif host.call("figure", encode()) == b"full":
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
