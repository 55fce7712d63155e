"""Measures and shrinks the pictures of a reply. The host runs this in an interpreter of its own.

Standard input is JSON: `pictures` in base64, and the `most_bytes` that each may keep. The output
has an object for each: its `size`, and a `jpeg` in base64 if it was too large; or an `error`.
"""

import base64
import io
import json
import sys

from PIL import Image, ImageOps

from .figures import LONGEST_SIDE

_QUALITY = 85


def main() -> None:
    """Answer the request on standard input."""
    request = json.load(sys.stdin)
    pictures = map(base64.b64decode, request["pictures"])
    print(json.dumps([_fit(picture, request["most_bytes"]) for picture in pictures]))


def _fit(picture: bytes, most_bytes: int) -> dict[str, object]:
    try:
        with Image.open(io.BytesIO(picture)) as image:
            if len(picture) <= most_bytes:
                return {"size": image.size}
            size, jpeg = _shrink(_on_white(ImageOps.exif_transpose(image)), most_bytes)
    except Exception as error:  # noqa: BLE001 - a damaged picture can raise anything.
        return {"error": f"{type(error).__name__}: {error}"}
    return {"size": size, "jpeg": base64.b64encode(jpeg).decode()}


def _on_white(image: Image.Image) -> Image.Image:
    """JPEG has no transparency, and only eight bits."""
    if image.mode.startswith("I;16"):
        image = image.point(lambda value: value / 256)
    if not image.has_transparency_data:
        return image.convert("RGB")
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")


def _shrink(image: Image.Image, most_bytes: int) -> tuple[tuple[int, int], bytes]:
    scale = min(1, LONGEST_SIDE / max(image.size))
    while True:
        size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
        jpeg = io.BytesIO()
        image.resize(size).save(jpeg, "JPEG", quality=_QUALITY)
        if jpeg.tell() <= most_bytes:
            return size, jpeg.getvalue()
        if size == (1, 1):
            raise ValueError("there is no room for it")
        scale *= 0.95 * (most_bytes / jpeg.tell()) ** 0.5
