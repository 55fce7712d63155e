"""`compression.zstd`: the library has its Python half, and `module.py` stands in for its C half."""

import importlib
import shutil
import sys
import zipfile

from . import files, for_pandas, module


def install() -> None:
    """Load it, and tell the modules that looked for it before it was there."""
    sys.modules["_zstd"] = module
    zstd = importlib.import_module("compression.zstd")
    files.install()
    for_pandas.install(zstd)
    vars(zipfile)["zstd"] = zstd
    private = vars(shutil)
    private["_ZSTD_SUPPORTED"] = True
    description = "zstd'ed tar-file"
    make, unpack = private["_make_tarball"], private["_unpack_tarfile"]
    shutil.register_archive_format("zstdtar", make, [("compress", "zst")], description)
    shutil.register_unpack_format("zstdtar", [".tar.zst", ".tzst"], unpack, [], description)
