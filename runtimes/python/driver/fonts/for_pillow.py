"""Gives Pillow the module `PIL._imagingft`, which its build lacks, and finds fonts by name."""

import os
import sys
from types import ModuleType
from typing import Any

import PIL
from matplotlib import ft2font

from ..patching import Function, when_imported, wrap
from . import shipped


def install() -> None:
    """Apply the changes. `PIL.features` reads the module's attributes."""
    core = ModuleType("PIL._imagingft")
    vars(core).update(
        getfont=_getfont,
        freetype2_version=ft2font.__freetype_version__,
        HAVE_RAQM=True,
        raqm_version=ft2font.__libraqm_version__,
        HAVE_HARFBUZZ=True,
        harfbuzz_version=None,
        HAVE_FRIBIDI=False,
        fribidi_version=None,
    )
    sys.modules[core.__name__] = vars(PIL)["_imagingft"] = core

    def adapt(module: Any) -> None:
        module.core = core
        wrap(module, "truetype", _search)

    when_imported("PIL.ImageFont", adapt)


def _getfont(*args: Any, **kwargs: Any) -> Any:
    from .pillow_font import Font

    return Font(*args, **kwargs)


def _search(
    original: Function, font: Any, size: float = 10, index: int = 0, *args: Any, **kwargs: Any
) -> Any:
    """Pillow searches for a file's name only on the systems that it knows."""
    if isinstance(font, str | bytes | os.PathLike) and not os.path.exists(font):
        name = shipped.file_name(font)
        if found := shipped.named(name):
            font = found
        elif (face := shipped.cjk_face(name)) is not None:
            shipped.tell_of_stand_in(name, "Noto Sans CJK")
            font, index = shipped.CJK, face
        elif found := shipped.with_same_widths(name):
            shipped.tell_of_stand_in(name, os.path.basename(found))
            font, index = found, 0
    return original(font, size, index, *args, **kwargs)
