"""Asks an object for the forms in which it can be shown, by Jupyter's `_repr_*_` methods."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from .. import current, errors, streams

PLAIN = "text/plain"
HTML = "text/html"
MARKDOWN = "text/markdown"
LATEX = "text/latex"
JSON = "application/json"
JAVASCRIPT = "application/javascript"
PDF = "application/pdf"
SVG = "image/svg+xml"

METHODS = {
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
    SVG: "_repr_svg_",
    HTML: "_repr_html_",
    MARKDOWN: "_repr_markdown_",
    LATEX: "_repr_latex_",
    JSON: "_repr_json_",
    JAVASCRIPT: "_repr_javascript_",
    PDF: "_repr_pdf_",
}

_SAME_AS_REPR = (
    "IPython.core.display.ProgressBar",
    "IPython.lib.display.Code",
    "IPython.lib.display.FileLink",
    "bokeh.model.",
    "pandas.DataFrame",
    "pandas.core.",
    "pint.",
    "prettytable.",
    "sklearn.",
    "statsmodels.",
    "sympy.",
    "xarray.",
)
"""Classes, by the start of their full names, whose HTML or LaTeX only typesets their `repr`."""

_DRAWING = ("_repr_png_", "_repr_jpeg_", "_repr_svg_", "_ipython_display_")

Types = Collection[str] | None


class Forms:
    """The forms of one object, by MIME type. Each is made only when it is asked for."""

    def __init__(self, value: object, include: Types = None, exclude: Types = None) -> None:
        self.name = type(value).__name__
        self.bundle: dict[str, Any] = {}
        self._value = value
        self._include = include
        self._exclude = exclude

    def show_itself(self) -> bool:
        """Call `_ipython_display_`, and say whether the object has thereby been shown."""
        if method := self._method("_ipython_display_"):
            with reporting(f"{self.name}._ipython_display_"):
                method()
                return True
        return False

    def ask_for_bundle(self) -> None:
        """Take the forms that `_repr_mimebundle_` gives. They come before those of the methods."""
        if method := self._method("_repr_mimebundle_"):
            with reporting(f"{self.name}._repr_mimebundle_"):
                bundle = _without_metadata(method(include=self._include, exclude=self._exclude))
                self.take_bundle({} if bundle is None else bundle)
                # Its HTML is its text again, in colour.
                if method.__module__ == "rich.jupyter":
                    self.bundle.pop(HTML, None)

    def take_bundle(self, bundle: object) -> None:
        """Use a dictionary from MIME types to data."""
        if not isinstance(bundle, Mapping):
            raise TypeError(f"a MIME bundle is a dict, not {type(bundle).__name__}")
        self.bundle = {str(kind): data for kind, data in bundle.items() if self._is_wanted(kind)}

    def get(self, kind: str) -> Any:
        """The data of one form, or `None`."""
        if kind in self.bundle or kind not in METHODS or not self._is_wanted(kind):
            return self.bundle.get(kind)
        if method := self._method(METHODS[kind]):
            with reporting(f"{self.name}.{METHODS[kind]}"):
                return _without_metadata(method())
        return None

    def text(self, kind: str) -> str | None:
        """A form that is text, or `None`."""
        if (data := self.get(kind)) is not None:
            with reporting(f"Showing {self.name} as {kind}"):
                return _as_text(kind, data)
        return None

    def pretty(self) -> str | None:
        """What `_repr_pretty_` writes, or `None`."""
        if method := self._method("_repr_pretty_"):
            with reporting(f"{self.name}._repr_pretty_"):
                printer = _Printer()
                method(printer, False)
                return "".join(printer.parts)
        return None

    def _is_wanted(self, kind: str) -> bool:
        return (not self._include or kind in self._include) and kind not in (self._exclude or ())

    def _method(self, name: str) -> Any:
        """Looks past `__getattr__`, with which a mock or a proxy would answer to every name."""
        value = self._value
        owner = next((owner for owner in type(value).__mro__ if name in vars(owner)), None)
        with suppress(Exception):
            if owner:
                is_repr = f"{owner.__module__}.{owner.__name__}".startswith(_SAME_AS_REPR)
                is_found = bool(self._include) or name in _DRAWING or not is_repr
            else:
                attributes = object.__getattribute__(value, "__dict__")
                is_found = name in attributes and not isinstance(value, type)
            if is_found and callable(method := getattr(value, name)):
                return method
        return None


@contextmanager
def reporting(attempt: str) -> Iterator[None]:
    """Tell of an error and go on, as Jupyter does, since another form may still be shown."""
    try:
        yield
    except NotImplementedError:
        pass
    except Exception as error:  # noqa: BLE001 - the methods are the user's own.
        current.notify(f"{attempt} failed with {type(error).__name__}: see stderr.")
        streams.write_error(f"{attempt} failed:\n{errors.describe(error)}")


def _without_metadata(answer: object) -> object:
    return answer[0] if isinstance(answer, tuple) and len(answer) == 2 else answer


def _as_text(kind: str, data: object) -> str:
    if isinstance(data, str):
        return data
    if kind == JSON:
        return json.dumps(data, indent=2, ensure_ascii=False, default=str)
    if isinstance(data, bytes):
        return data.decode()
    raise TypeError(f"expected text, not {type(data).__name__}")


class _Printer:
    """What `_repr_pretty_` writes to. It never wraps a line."""

    def __init__(self) -> None:
        self.parts: list[str] = []

    def text(self, text: str) -> None:
        self.parts.append(text)

    def pretty(self, value: object) -> None:
        self.text(repr(value))

    def breakable(self, sep: str = " ") -> None:
        self.text(sep)

    def break_(self) -> None:
        self.text("\n")

    def begin_group(self, indent: int = 0, open: str = "") -> None:
        self.text(open)

    def end_group(self, dedent: int = 0, close: str = "") -> None:
        self.text(close)

    @contextmanager
    def group(self, indent: int = 0, open: str = "", close: str = "") -> Iterator[None]:
        self.text(open)
        yield
        self.text(close)

    indent = group
