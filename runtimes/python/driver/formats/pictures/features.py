"""Makes `PIL.features` count the codecs that the driver supplies.

They have no version to report, since they are not the C libraries that Pillow asks about.
"""

import sys
from typing import Any

from PIL import Image

from ...patching import Function, wrap

_SUPPLIED = {"codec": {"jpg", "jpg_2000", "libtiff"}, "module": {"webp"}}


def adapt(features: Any) -> None:
    """Change the functions that the rest of the module calls."""
    for kind, names in _SUPPLIED.items():
        _supply(features, kind, names)
    # `pilinfo` names the file of Pillow's compiled part, which here is part of the interpreter.
    Image.core.__file__ = sys.executable
    wrap(features, "pilinfo", _list_only_what_opens)


def _supply(features: Any, kind: str, names: set[str]) -> None:
    def check(original: Function, feature: str) -> Any:
        return feature in names or original(feature)

    def version(original: Function, feature: str) -> Any:
        return None if feature in names else original(feature)

    wrap(features, f"check_{kind}", check)
    wrap(features, f"version_{kind}", version)


def _list_only_what_opens(original: Function, *args: Any, **kwargs: Any) -> None:
    """AVIF is registered only to be refused."""
    Image.init()
    registered = Image.ID
    Image.ID = [name for name in registered if name != "AVIF"]
    try:
        original(*args, **kwargs)
    finally:
        Image.ID = registered
