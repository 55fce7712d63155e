"""`mmap`, of which this build has only a module that refuses."""

import mmap

from ..standard import maps


def install() -> None:
    """Fill that module, which pandas already holds and consults for every file that it opens."""
    vars(mmap).update({name: getattr(maps, name) for name in maps.NAMES})
