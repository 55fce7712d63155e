"""File formats that this build lacks, whose codecs run in the host."""

from . import parquet, photos


def install() -> None:
    """Register them with pandas and Pillow."""
    parquet.install()
    photos.install()
