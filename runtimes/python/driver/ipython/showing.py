"""Shows values: `display`, and a cell's last expression.

A picture comes back as an image. What needs a browser goes on the cell's page. The rest is text.
"""

import base64
import os
import re
from typing import Any

from .. import capturing, current, drawing, figures
from . import browser, forms, html_text
from .forms import Forms, Types, reporting

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", forms.SVG)
_WIDGET = "application/vnd.jupyter.widget-view+json"
_ONLY_TEXT = frozenset({bool, bytes, dict, float, int, list, set, str, tuple})
_SAYS_NOTHING = re.compile(r"(<.*( object| at 0x[0-9a-f]+)>)?")
"""Matches the `repr` of a class that has none of its own."""


class DisplayHandle:
    """Names an output, so that it can be replaced."""

    def __init__(self, display_id: str | None = None) -> None:
        self.display_id = display_id or os.urandom(16).hex()

    def __repr__(self) -> str:
        return f"<DisplayHandle display_id={self.display_id}>"

    def display(self, obj: object, **options: Any) -> None:
        """Show a value under this handle's id."""
        display(obj, display_id=self.display_id, **options)

    update = display


def display(
    *objects: object,
    include: Types = None,
    exclude: Types = None,
    display_id: str | bool | None = None,
    raw: bool = False,
    clear: bool = False,
    transient: dict[str, Any] | None = None,
    **_for_a_browser: object,
) -> DisplayHandle | None:
    """Show each value as a notebook would. With `raw`, each is a dict from MIME types to data."""
    handle = None
    if display_id:
        handle = DisplayHandle(None if display_id is True else display_id)
    name = handle.display_id if handle else (transient or {}).get("display_id")
    if clear:
        clear_output()
    for position, value in enumerate(objects):
        _display(value, include, exclude, raw, None if name is None else (name, position))
    return handle


def update_display(obj: object, *, display_id: str, **options: Any) -> None:
    """Show a value in the place of the one that has this id."""
    display(obj, display_id=display_id, **options)


def publish_display_data(data: object, metadata: object = None, **options: Any) -> None:
    """Show a dict from MIME types to data."""
    display(data, raw=True, **options)


def clear_output(wait: bool = False) -> None:
    """Let the next picture, or the next HTML, replace those so far. Printed text stays."""
    figures.held.clear()
    browser.page.clear()


def show_result(value: object, text: str) -> str | None:
    """Show a cell's last value, whose `repr` is `text`, and give the reply's result."""
    if type(value) in _ONLY_TEXT:
        return text
    offered = Forms(value)
    if offered.show_itself():
        return None
    if figures.show(value):
        return text
    offered.ask_for_bundle()
    text = _plain_text(offered, text)
    richer = _show_richest(offered, text, None)
    if not richer or _SAYS_NOTHING.fullmatch(text):
        return richer or text
    print(richer)
    return text


def finish() -> None:
    """Deliver what has waited for the end of the request."""
    if figures.held:
        figures.send_held()
    browser.finish()


def _display(value: object, include: Types, exclude: Types, raw: bool, key: object) -> None:
    offered = Forms(None if raw else value, include, exclude)
    if raw:
        offered.name = "output"
        offered.take_bundle(value)
    elif offered.show_itself() or figures.show(value, key):
        return
    else:
        offered.ask_for_bundle()
    text = _plain_text(offered, "" if raw else repr(value))
    richer = _show_richest(offered, text, key)
    if richer:
        capturing.deliver(print, richer)
    elif (richer is None and (text or not raw)) or not _SAYS_NOTHING.fullmatch(text):
        capturing.deliver(print, text)


def _plain_text(offered: Forms, text: str) -> str:
    text = offered.text(forms.PLAIN) or text
    return (offered.pretty() if _SAYS_NOTHING.fullmatch(text) else None) or text


def _show_richest(offered: Forms, plain: str, key: object) -> str | None:
    """Gives what to print in the place of `plain`, which may be empty, or `None` if it is all."""
    if any(_show_picture(offered, kind, key) for kind in _PICTURES):
        return ""
    words = _show_in_browser(offered, key)
    for kind in (forms.MARKDOWN, forms.LATEX, forms.JSON):
        if text := offered.text(kind):
            return text
    if words is None:
        _tell_of_unknown_forms(offered)
        return None
    return html_text.of(words) if _SAYS_NOTHING.fullmatch(plain) else ""


def _show_picture(offered: Forms, kind: str, key: object) -> bool:
    if (data := offered.get(kind)) is None:
        return False

    def read() -> bytes:
        if kind == forms.SVG:
            return drawing.svg_to_png(data.encode() if isinstance(data, str) else data)
        return _binary(data)

    with reporting(f"Showing {offered.name} as {kind}"):
        figures.show_file(read, key)
        return True
    return False


def _show_in_browser(offered: Forms, key: object) -> str | None:
    """Gives the HTML that was saved, which is empty for a script or a PDF, or else `None`."""
    if (html := offered.text(forms.HTML)) is not None:
        browser.show(html, offered.name, key)
        return html
    if (script := offered.text(forms.JAVASCRIPT)) is not None:
        browser.show_script(script, key)
        return ""
    if (pdf := offered.get(forms.PDF)) is not None:
        with reporting(f"Showing {offered.name} as {forms.PDF}"):
            browser.save(_binary(pdf), ".pdf", offered.name)
            return ""
    return None


def _tell_of_unknown_forms(offered: Forms) -> None:
    unknown = sorted(offered.bundle.keys() - {forms.PLAIN, *forms.METHODS, *_PICTURES})
    if _WIDGET in unknown:
        current.notify("Widgets need a live Jupyter page, so only their text is shown.")
    elif unknown:
        current.notify(f"Output of type {', '.join(unknown)} cannot be shown here.")


def _binary(data: Any) -> bytes:
    """A binary form may come in base64, as it is stored in a notebook."""
    return base64.b64decode(data) if isinstance(data, str) else bytes(memoryview(data))
