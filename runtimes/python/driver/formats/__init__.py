"""File formats that this build lacks, whose codecs run in the host or in the toolbox."""

from . import parquet, photos, pictures, zstd


def install() -> None:
    """Register them with pandas, Pillow and the standard library."""
    parquet.install()
    photos.install()
    pictures.install()
    zstd.install()
