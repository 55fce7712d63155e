"""HEIC and AVIF, which have no codec here, and say so when they are opened or saved."""

import os
from typing import Any, NoReturn

from PIL import Image, UnidentifiedImageError

from ...patching import Function, replace, when_imported, wrap

_EXTENSIONS = {".avif": "AVIF", ".avifs": "AVIF", ".heic": "HEIC", ".heif": "HEIC", ".hif": "HEIC"}
_AVIF_BRANDS = {b"avif", b"avis"}
_HEIC_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"hevm", b"hevs"}
_SHARED_BRANDS = {b"mif1", b"mif2", b"msf1"}


def install() -> None:
    """Put the refusals in Pillow and matplotlib."""
    when_imported("PIL.AvifImagePlugin", _refuse_to_open)
    wrap(Image.Image, "save", _save)
    when_imported(
        "matplotlib.backends.backend_agg",
        lambda agg: replace(agg.FigureCanvasAgg, "print_avif", lambda *_, **__: _refuse("AVIF")),
    )


def _refuse_to_open(plugin: Any) -> None:
    def accept(start: bytes) -> bool:
        brand = bytes(start[8:12]) if start[4:8] == b"ftyp" else b""
        if brand not in _AVIF_BRANDS | _HEIC_BRANDS | _SHARED_BRANDS:
            return False
        name = "AVIF" if brand in _AVIF_BRANDS else "HEIC" if brand in _HEIC_BRANDS else "HEIF"
        raise UnidentifiedImageError(
            f"This picture is {name}, which is not available in this sandbox, and no package can "
            "add it. Ask for the picture as JPEG, PNG, WebP or TIFF."
        )

    Image.register_open("AVIF", plugin.AvifImageFile, accept)


def _save(original: Function, image: Any, /, fp: Any, format: Any = None, **options: Any) -> Any:
    path = fp if isinstance(fp, str | bytes | os.PathLike) else getattr(fp, "name", None)
    if isinstance(format, str) and format:
        extension = f".{format}"
    elif isinstance(path, str | bytes | os.PathLike):
        extension = os.path.splitext(os.fsdecode(path))[1]
    else:
        extension = ""
    if name := _EXTENSIONS.get(extension.lower()):
        _refuse(name)
    return original(image, fp, format, **options)


def _refuse(name: str) -> NoReturn:
    raise OSError(
        f"{name} is not available in this sandbox, and no package can add it. "
        "Save the picture as JPEG, PNG, WebP or TIFF."
    )
