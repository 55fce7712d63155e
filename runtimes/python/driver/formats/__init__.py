"""File formats that this build lacks, whose codecs run in the host or in the toolbox."""

from . import parquet, photos, pictures


def install() -> None:
    """Register them with pandas and Pillow."""
    parquet.install()
    photos.install()
    pictures.install()
