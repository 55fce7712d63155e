"""Variable fonts. matplotlib cannot set their axes, so fontTools makes a font for each setting."""

import functools
import io
from typing import Any

from fontTools.ttLib import TTFont
from fontTools.varLib import instancer

from .shaping import Face


def axes(face: Face) -> list[dict[str, Any]]:
    """Each axis, as Pillow describes it."""
    with _open(face) as font:
        return [
            {
                "minimum": int(axis.minValue),
                "default": int(axis.defaultValue),
                "maximum": int(axis.maxValue),
                "name": (font["name"].getDebugName(axis.axisNameID) or axis.axisTag).encode(),
            }
            for axis in font["fvar"].axes
        ]


def styles(face: Face) -> list[tuple[str, list[float]]]:
    """The name of each style, and its values on the axes."""
    with _open(face) as font:
        table, name = font["fvar"], font["name"].getDebugName
        found = [
            (name(style.subfamilyNameID), [style.coordinates[axis.axisTag] for axis in table.axes])
            for style in table.instances
        ]
        # FreeType adds the default style, if the font does not list it.
        default = [axis.defaultValue for axis in table.axes]
        if all(values != default for _, values in found):
            found.append((font["name"].getBestSubFamilyName(), default))
        return found


@functools.lru_cache(8)
def instance(face: Face, values: tuple[float, ...]) -> Face:
    """The font with these values on its first axes, and the defaults on the rest."""
    with _open(face) as font:
        place = {axis.axisTag: axis.defaultValue for axis in font["fvar"].axes}
        for axis, value in zip(font["fvar"].axes, values, strict=False):
            place[axis.axisTag] = min(max(value, axis.minValue), axis.maxValue)
        instancer.instantiateVariableFont(font, place, inplace=True, optimize=False)
        font.save(file := io.BytesIO())
    return Face(file.getvalue())


def _open(face: Face) -> Any:
    file = io.BytesIO(face.file) if isinstance(face.file, bytes) else face.file
    font = TTFont(file, fontNumber=face.number)
    if "fvar" not in font:
        raise OSError("the font has no variations")
    return font
