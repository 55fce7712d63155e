"""What the stand-in's `IPython.display` holds. Arguments are named and ordered as IPython's."""

import base64
import io
import json
import mimetypes
import os
import wave
from collections.abc import Callable, Iterable, Iterator
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit
from urllib.request import urlopen

import numpy as np

from .. import layout
from ..compat.refusals import lent, refuse_network
from . import forms
from .showing import DisplayHandle, clear_output, display, publish_display_data, update_display

__all__ = [
    "HTML",
    "JSON",
    "SVG",
    "Audio",
    "Code",
    "DisplayHandle",
    "DisplayObject",
    "FileLink",
    "FileLinks",
    "GeoJSON",
    "IFrame",
    "Image",
    "Javascript",
    "Latex",
    "Markdown",
    "Math",
    "Pretty",
    "ProgressBar",
    "TextDisplayObject",
    "Video",
    "VimeoVideo",
    "YouTubeVideo",
    "clear_output",
    "display",
    "display_html",
    "display_javascript",
    "display_jpeg",
    "display_json",
    "display_latex",
    "display_markdown",
    "display_pdf",
    "display_png",
    "display_pretty",
    "display_svg",
    "display_webp",
    "publish_display_data",
    "update_display",
]


def _displayer(kind: str) -> Callable[..., None]:
    def display_as(*objects: object, raw: bool = False, metadata: object = None) -> None:
        """Show only one form of each value. With `raw`, each is that form's data."""
        display(*({kind: value} if raw else value for value in objects), raw=raw, include=[kind])

    return display_as


display_html = _displayer(forms.HTML)
display_javascript = _displayer(forms.JAVASCRIPT)
display_jpeg = _displayer("image/jpeg")
display_json = _displayer(forms.JSON)
display_latex = _displayer(forms.LATEX)
display_markdown = _displayer(forms.MARKDOWN)
display_pdf = _displayer(forms.PDF)
display_png = _displayer("image/png")
display_pretty = _displayer(forms.PLAIN)
display_svg = _displayer(forms.SVG)
display_webp = _displayer("image/webp")


class DisplayObject:
    """Data to show. `data` may also be the name of a file, or a URL."""

    def __init__(
        self, data: Any = None, url: str | None = None, filename: Any = None, metadata: Any = None
    ) -> None:
        if isinstance(data, os.PathLike) or (isinstance(data, str) and os.path.isfile(data)):
            data, filename = None, data
        elif isinstance(data, str) and data.startswith(("http://", "https://")) and " " not in data:
            data, url = None, data
        self.data: Any = data
        self.url = url
        self.filename = None if filename is None else os.fspath(filename)
        self.metadata = metadata or {}
        self.reload()

    def __repr__(self) -> str:
        module = type(self).__module__.replace(__name__, "IPython.core.display")
        return f"<{module}.{type(self).__name__} object>"

    def reload(self) -> None:
        """Read the file or the URL again."""
        if self.filename is not None:
            self.data = Path(self.filename).read_bytes()
        elif self.url is not None:
            data, charset = _download(self.url)
            self.data = data.decode(charset, "replace") if charset else data


class TextDisplayObject(DisplayObject):
    """Text to show."""

    def reload(self) -> None:
        """Read the file again."""
        super().reload()
        if isinstance(self.data, bytes) and (source := self.filename or self.url):
            self.data = _decode(self.data, source)
        if not isinstance(self.data, str | None):
            raise TypeError(f"{type(self).__name__} expects text, not {type(self.data).__name__}")


class Pretty(TextDisplayObject):
    """Plain text."""

    def __repr__(self) -> str:
        return self.data or ""


class Code(Pretty):
    """Source code."""

    def __init__(
        self, data: Any = None, url: Any = None, filename: Any = None, language: Any = None
    ) -> None:
        super().__init__(data, url, filename)
        self.language = language


class HTML(TextDisplayObject):
    """HTML, which is saved for a browser."""

    def _repr_html_(self) -> Any:
        return self.data

    __html__ = _repr_html_


class Markdown(TextDisplayObject):
    """Markdown, which is shown as its source."""

    def _repr_markdown_(self) -> Any:
        return self.data


class Latex(TextDisplayObject):
    """LaTeX, which is shown as its source."""

    def _repr_latex_(self) -> Any:
        return self.data


class Math(TextDisplayObject):
    """A formula in LaTeX, with or without its dollar signs."""

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.data.strip('$')}$"


class Javascript(TextDisplayObject):
    """A script, which is saved for a browser with the scripts and styles that it needs."""

    def __init__(
        self,
        data: Any = None,
        url: Any = None,
        filename: Any = None,
        lib: str | Iterable[str] | None = None,
        css: str | Iterable[str] | None = None,
    ) -> None:
        super().__init__(data, url, filename)
        self.lib = [lib] if isinstance(lib, str) else list(lib or ())
        self.css = [css] if isinstance(css, str) else list(css or ())

    def _repr_javascript_(self) -> Any:
        return self.data

    def _ipython_display_(self) -> None:
        tags = [f"<link{_attributes(rel='stylesheet', href=url)}>" for url in self.css]
        tags += [f"<script{_attributes(src=url)}></script>" for url in self.lib]
        if tags:
            display_html("".join(tags), raw=True)
        display_javascript(self._repr_javascript_(), raw=True)


class JSON(DisplayObject):
    """A dict or a list, or its text."""

    def __init__(self, data: Any = None, url: Any = None, filename: Any = None, *_: Any, **__: Any):
        super().__init__(data, url, filename)

    def reload(self) -> None:
        """Read the file again."""
        super().reload()
        if self.filename is not None:
            self.data = _decode(self.data, self.filename)
        if isinstance(self.data, str | bytes):
            self.data = json.loads(self.data)

    def _repr_json_(self) -> Any:
        return self.data, self.metadata


class GeoJSON(JSON):
    """Features of a map, which are shown as their JSON."""


class SVG(DisplayObject):
    """A drawing, which comes back as a picture."""

    def reload(self) -> None:
        """Read the file again."""
        super().reload()
        if isinstance(self.data, str) and "<" not in self.data:
            raise FileNotFoundError(f"{self.data[:200]!r} is neither a file nor SVG")
        if isinstance(self.data, bytes):
            self.data = _decode(self.data, self.filename or "the SVG")

    def _repr_svg_(self) -> Any:
        return self.data


class _Media(DisplayObject):
    """Bytes, or a URL that is left for a browser to fetch."""

    def reload(self) -> None:
        """Read the file again."""
        if isinstance(self.data, str):
            self.data, self.filename = None, self.data
        if self.filename is not None:
            super().reload()
        elif self.data is None and self.url is None:
            raise ValueError(f"{type(self).__name__} needs data, a filename or a url")

    def _embed(self) -> None:
        """Fetch the URL here. With no origin lent it is still left for a browser."""
        if self.data is None and self.url is not None and lent("origins"):
            self.data = _download(self.url)[0]

    def _source(self, usual_type: str) -> str:
        if self.data is None:
            return _address(str(self.url))
        kind = mimetypes.guess_type(self.filename or "")[0] or usual_type
        return f"data:{kind};base64,{base64.b64encode(self.data).decode()}"


class Image(_Media):
    """A picture in any format that Pillow opens. It comes back at its own size."""

    def __init__(
        self,
        data: Any = None,
        url: Any = None,
        filename: Any = None,
        format: str | None = None,
        embed: bool | None = None,
        width: Any = None,
        height: Any = None,
        retina: bool = False,
        unconfined: bool = False,
        metadata: Any = None,
        alt: str | None = None,
    ) -> None:
        if isinstance(url, str) and os.path.isfile(url):
            url, filename = None, url
        super().__init__(data, url, filename, metadata)
        if not isinstance(self.data, bytes | bytearray | memoryview | None):
            raise TypeError(f"Image expects bytes or a file's name, not {type(data).__name__}")
        if embed or (embed is None and url is None):
            self._embed()
        name = self.filename or urlsplit(self.url or "").path
        self.format = (format or Path(name).suffix[1:] or "png").lower()
        self.width, self.height, self.alt = width, height, alt

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        if self.data is None:
            size = _attributes(width=self.width, height=self.height)
            return {forms.HTML: f"<img{_attributes(src=self._source(''), alt=self.alt)}{size}>"}
        # The bytes of any other format tell what it is.
        kinds = {"svg": forms.SVG, "jpg": "image/jpeg", "jpeg": "image/jpeg"}
        return {kinds.get(self.format, "image/png"): self.data}


class Audio(_Media):
    """A sound file, or samples with their `rate`, in a row for each channel."""

    def __init__(
        self,
        data: Any = None,
        filename: Any = None,
        url: Any = None,
        embed: bool | None = None,
        rate: float | None = None,
        autoplay: bool = False,
        normalize: bool = True,
        *,
        element_id: str | None = None,
    ) -> None:
        super().__init__(data, url, filename)
        if embed:
            self._embed()
        if not isinstance(self.data, bytes | None):
            self.data = _wav(self.data, rate, normalize)
        self.element_id = element_id

    def _repr_html_(self) -> str:
        attributes = _attributes(id=self.element_id, src=self._source("audio/wav"))
        return f"<audio controls{attributes}></audio>"


class Video(_Media):
    """A video file, which the saved page holds."""

    def __init__(
        self,
        data: Any = None,
        url: Any = None,
        filename: Any = None,
        embed: bool = False,
        mimetype: str | None = None,
        width: Any = None,
        height: Any = None,
        html_attributes: str = "controls",
    ) -> None:
        super().__init__(data, url, filename)
        self.mimetype, self.width, self.height = mimetype, width, height
        self.html_attributes = html_attributes

    def _repr_html_(self) -> str:
        source = self._source(self.mimetype or "video/mp4")
        attributes = _attributes(width=self.width, height=self.height, src=source)
        return f"<video {self.html_attributes}{attributes}></video>"


class IFrame:
    """Another page, by its URL or its path. Other keywords become the URL's query."""

    def __init__(
        self, src: Any, width: Any, height: Any, extras: Iterable[str] | None = None, **params: Any
    ) -> None:
        self.src, self.width, self.height = src, width, height
        self.extras, self.params = list(extras or ()), params

    def _repr_html_(self) -> str:
        source = _address(str(self.src)) + ("?" + urlencode(self.params) if self.params else "")
        attributes = _attributes(src=source, width=self.width, height=self.height)
        return f"<iframe{attributes} {' '.join(self.extras)}></iframe>"


class YouTubeVideo(IFrame):
    """A video on YouTube, by its id."""

    _PLAYER = "https://www.youtube.com/embed/"

    def __init__(self, id: object, width: Any = 400, height: Any = 300, **params: Any) -> None:
        super().__init__(f"{self._PLAYER}{id}", width, height, **params)


class VimeoVideo(YouTubeVideo):
    """A video on Vimeo, by its id."""

    _PLAYER = "https://player.vimeo.com/video/"


class FileLink:
    """A file, which is shown as its full path."""

    def __init__(self, path: Any, *_: object, **__: object) -> None:
        self.path = os.fsdecode(path)

    def __repr__(self) -> str:
        return os.path.abspath(self.path) + ("" if os.path.exists(self.path) else " does not exist")


class FileLinks(FileLink):
    """The files in a folder, which are shown as their paths."""

    def __init__(
        self,
        path: Any,
        url_prefix: str = "",
        included_suffixes: Iterable[str] | None = None,
        *_: object,
        recursive: bool = True,
        **__: object,
    ) -> None:
        super().__init__(path)
        self._suffixes = tuple(included_suffixes or [""])
        self._pattern = "**/*" if recursive else "*"

    def __repr__(self) -> str:
        files = sorted(str(path) for path in Path(self.path).glob(self._pattern) if path.is_file())
        listed = "\n".join(name for name in files if name.endswith(self._suffixes))
        return listed or super().__repr__()


class ProgressBar:
    """Counts to `total`. Nobody can watch it move, so a loop shows only where it ended."""

    def __init__(self, total: int) -> None:
        self.total, self.progress = total, 0

    def __repr__(self) -> str:
        return f"{self.progress}/{self.total}"

    def __iter__(self) -> Iterator[int]:
        for self.progress in range(self.total):  # noqa: B020 - the range is not affected.
            yield self.progress
        self.progress = self.total
        self.display()

    def display(self) -> None:
        """Show the count."""
        display(self)

    update = display


def _download(url: str) -> tuple[bytes, str | None]:
    """What is at a URL, and its character set if the server names one."""
    if not lent("origins"):
        refuse_network()
    with urlopen(url) as response:
        return response.read(), response.headers.get_content_charset()


def _decode(data: bytes, name: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        error.add_note(f"{name} is not UTF-8. Read it in its own encoding, and pass the text.")
        raise


def _attributes(**values: object) -> str:
    return "".join(f' {name}="{escape(str(value))}"' for name, value in values.items() if value)


def _address(place: str) -> str:
    """The saved page is at the top of the workspace, whatever the working folder is."""
    return quote(os.path.relpath(place, layout.WORKSPACE)) if os.path.isfile(place) else place


def _wav(samples: object, rate: float | None, normalize: bool) -> bytes:
    if rate is None:
        raise ValueError("Audio needs the rate of the samples")
    channels = np.atleast_2d(np.asarray(samples, dtype=float))
    if channels.ndim > 2 or not np.isfinite(channels).all():
        raise ValueError("Audio needs finite samples, in one row or a row for each channel")
    loudest = np.abs(channels).max(initial=0)
    if normalize:
        channels = channels / (loudest or 1)
    elif loudest > 1:
        raise ValueError("without normalize, Audio needs samples between -1 and 1")
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((len(channels), 2, round(rate), 0, "NONE", ""))
        sound.writeframes((channels.T * 32767).astype("<i2").tobytes())
    return file.getvalue()
