"""Is imported as `_zstd`, with the names that `compression.zstd` takes from that."""

from collections.abc import Buffer
from typing import NoReturn

from ... import services
from . import settings
from .frame import ZstdError
from .incremental import BLOCK, ZstdCompressor, ZstdDecompressor
from .settings import ZstdDict

__all__ = ["ZstdCompressor", "ZstdDecompressor", "ZstdDict", "ZstdError"]

zstd_version_number: int = services.call("zstd_version", {}).header
zstd_version = "{}.{}.{}".format(
    *divmod(zstd_version_number // 100, 100), zstd_version_number % 100
)

_LONGEST_HEADER = 18
_C_NAMES = """compressionLevel windowLog hashLog chainLog searchLog minMatch targetLength strategy
enableLongDistanceMatching ldmHashLog ldmMinMatch ldmBucketSizeLog ldmHashRateLog contentSizeFlag
checksumFlag dictIDFlag nbWorkers jobSize overlapLog"""
_STRATEGIES = "fast dfast greedy lazy lazy2 btlazy2 btopt btultra btultra2"

globals().update(
    {
        f"ZSTD_c_{name}": key
        for name, key in zip(_C_NAMES.split(), settings.COMPRESSION, strict=True)
    }
    | {f"ZSTD_{name}": number for number, name in enumerate(_STRATEGIES.split(), start=1)},
    ZSTD_d_windowLogMax=100,
    ZSTD_CLEVEL_DEFAULT=3,
    ZSTD_DStreamOutSize=BLOCK,
)


def get_param_bounds(parameter: int, is_compress: bool) -> tuple[int, int]:
    """The lowest and the highest value of a parameter."""
    _, lowest, highest = settings.parameter(parameter, is_compress=is_compress)
    return lowest, highest


def get_frame_info(frame_buffer: Buffer) -> tuple[int | None, int]:
    """The size of a frame's content and the ID of its dictionary, from its header."""
    header = settings.bytes_of(frame_buffer)[:_LONGEST_HEADER]
    frame = services.call("zstd_frame", {}, header).header
    if not frame["has_header"]:
        raise ZstdError(
            "Error when getting information from the header of a Zstandard frame. Ensure the "
            "frame_buffer argument starts from the beginning of a frame, and its length is not "
            "less than the frame header (6~18 bytes)."
        )
    return frame["content_size"], frame["dictionary_id"]


def get_frame_size(frame_buffer: Buffer) -> int:
    """Get the size of a Zstandard frame, including the header and optional checksum."""
    frame = services.call("zstd_frame", {}, settings.bytes_of(frame_buffer)).header
    if frame["size"] is None:
        raise ZstdError(
            "Error when finding the compressed size of a Zstandard frame. Ensure the frame_buffer "
            "argument starts from the beginning of a frame, and its length is not less than this "
            f"complete frame. Zstd error message: {frame['why_no_size']}."
        )
    return int(frame["size"])


def train_dict(*_arguments: object) -> NoReturn:
    """Refuse, since the host's zstd is built without its trainer."""
    raise NotImplementedError(
        "train_dict and finalize_dict are not available in this sandbox. ZstdDict(samples, "
        "is_raw=True) makes a dictionary of typical data, and one that was trained elsewhere works."
    )


finalize_dict = train_dict


def set_parameter_types(*_types: type) -> None:
    """Needs to do nothing: `settings.py` knows the two types by their names."""
