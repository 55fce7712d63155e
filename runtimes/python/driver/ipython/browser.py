"""Saves what only a browser can show in the workspace, and names the files in the reply.

The pieces of HTML that a cell shows make one page, as they would under a cell in Jupyter, so that
a style or a script applies to what is shown beside it.
"""

import itertools
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from .. import capturing, current, layout
from ..held import Held
from .forms import reporting

_WHOLE_DOCUMENT = re.compile(r"\s*<(!doctype\s+html|html)\b", re.IGNORECASE)
_START = '<!DOCTYPE html>\n<html>\n<head>\n<meta charset="utf-8">\n<title>Output</title>\n'
_MOST_NAMED = 8
"""Keeps the notice within the length that the host passes on."""


class _Piece(NamedTuple):
    html: str
    subject: str
    library: Callable[[], str] | None


page: Held[_Piece] = Held()
_numbers = itertools.count(1)
_saved: list[str] = []


def show(
    html: str, subject: str, display_id: object = None, library: Callable[[], str] | None = None
) -> None:
    """Add HTML to the cell's page. `library` gives tags that the page's head needs, once."""
    capturing.deliver(page.add, _Piece(html, subject, library), display_id)


def show_script(script: str, display_id: object = None) -> None:
    """Add JavaScript to the page. As in Jupyter, `element` is its place there."""
    script = re.sub(r"<(?=/script|!--)", r"\\x3C", script, flags=re.IGNORECASE)
    place = "const element = document.currentScript.parentElement;"
    show(f"<div><script>{{ {place}\n{script}\n}}</script></div>", "JavaScript", display_id)


def open_url(url: str) -> bool:
    """Do what can be done for `webbrowser.open`, and say whether there is a file to look at."""
    parts = urlsplit(url)
    is_file = parts.scheme == "file"
    path = os.path.abspath(unquote(parts.netloc.removeprefix("localhost") + parts.path))
    if not ((is_file or not parts.scheme) and os.path.isfile(path)):
        current.notify(f"There is no browser here, so {url[:200]} was not opened.")
        return False
    if path.startswith(layout.WORKSPACE + "/"):
        _saved.append(os.path.relpath(path, layout.WORKSPACE))
    else:
        with open(path, "rb") as file:
            save(file.read(), os.path.splitext(path)[1], f"a copy of {path}")
    return True


def save(content: bytes, suffix: str, subject: str) -> None:
    """Write a file under a name that nothing has yet."""
    try:
        _saved.append(f"{_write_new(content, suffix)} ({subject})")
    except OSError as error:
        current.notify(f"What needs a browser ({subject}) could not be saved: {error.strerror}.")


def finish() -> None:
    """Save the cell's page, and name all that the cell saved."""
    if page:
        with reporting("Saving the page for a browser"):
            _save_pages(page.take()[0])
    if _saved:
        # First, since the host passes on only the first few notices.
        current.notices.insert(0, f"Saved in the workspace, for a browser: {_listed(_saved)}.")
        _saved.clear()


def _save_pages(pieces: list[_Piece]) -> None:
    fragments = []
    for piece in pieces:
        if _WHOLE_DOCUMENT.match(piece.html):
            # The mark overrules whatever encoding the document declares, or fails to.
            encoding = "utf-8" if piece.html.isascii() else "utf-8-sig"
            save(piece.html.encode(encoding, "replace"), ".html", piece.subject)
        else:
            fragments.append(piece)
    if fragments:
        libraries = dict.fromkeys(piece.library for piece in fragments if piece.library)
        head = "".join(library() for library in libraries)
        body = "\n".join(f"<div>{piece.html}</div>" for piece in fragments)
        document = f"{_START}{head}</head>\n<body>\n{body}\n</body>\n</html>\n"
        subjects = _listed(piece.subject for piece in fragments)
        save(document.encode(errors="replace"), ".html", subjects)


def _write_new(content: bytes, suffix: str) -> str:
    while True:
        name = f"display-{next(_numbers)}{suffix}"
        path = f"{layout.WORKSPACE}/{name}"
        with suppress(FileExistsError), open(path, "xb", buffering=0) as file:
            try:
                rest = memoryview(content)
                while rest:
                    rest = rest[file.write(rest) :]
            except OSError:
                os.remove(path)
                raise
            return name


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    if len(distinct) > _MOST_NAMED:
        distinct[_MOST_NAMED - 1 : -1] = [f"{len(distinct) - _MOST_NAMED} more"]
    return ", ".join(distinct)
