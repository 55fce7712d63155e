"""pytest keeps a cache in the project's folder, and a mount is usually read-only.

It would warn of that, which fails the run of a project that makes errors of warnings.
"""

import os
from pathlib import Path
from typing import Any

from .. import layout
from ..patching import when_imported


def install() -> None:
    """Keep the cache of a read-only project in the temporary folder."""
    when_imported("_pytest.cacheprovider", _move_cache)


def _move_cache(module: Any) -> None:
    usual = module.Cache.cache_dir_from_config

    def writable(config: Any, **options: object) -> Path:
        folder: Path = usual(config, **options)
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        if os.access(nearest, os.W_OK):
            return folder
        return Path(layout.TEMPORARY, "pytest-caches", *folder.parts[1:])

    module.Cache.cache_dir_from_config = staticmethod(writable)
