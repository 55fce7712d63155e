"""The parameters and the dictionaries of a compressor or a decompressor."""

import operator
from collections.abc import Buffer
from typing import Any, NamedTuple, SupportsIndex


class Parameter(NamedTuple):
    """One of zstd's, with its name in Python and its range."""

    name: str
    lowest: int
    highest: int


COMPRESSION = {
    100: Parameter("compression_level", -(1 << 17), 22),
    101: Parameter("window_log", 10, 31),
    102: Parameter("hash_log", 6, 30),
    103: Parameter("chain_log", 6, 30),
    104: Parameter("search_log", 1, 30),
    105: Parameter("min_match", 3, 7),
    106: Parameter("target_length", 0, 1 << 17),
    107: Parameter("strategy", 1, 9),
    160: Parameter("enable_long_distance_matching", 0, 2),
    161: Parameter("ldm_hash_log", 6, 30),
    162: Parameter("ldm_min_match", 4, 4096),
    163: Parameter("ldm_bucket_size_log", 1, 8),
    164: Parameter("ldm_hash_rate_log", 0, 25),
    200: Parameter("content_size_flag", 0, 1),
    201: Parameter("checksum_flag", 0, 1),
    202: Parameter("dict_id_flag", 0, 1),
    400: Parameter("nb_workers", 0, 256),
    401: Parameter("job_size", 0, 1 << 30),
    402: Parameter("overlap_log", 0, 9),
}
DECOMPRESSION = {100: Parameter("window_log_max", 10, 31)}

# These only share the work among threads. Here one does all of it, as for any other pool.
_OF_THREADS = ("nb_workers", "job_size", "overlap_log")

_DICTIONARY_MAGIC = b"\x37\xa4\x30\xec"
_DIGESTED, _UNDIGESTED, _PREFIX = range(3)


def bytes_of(data: Buffer) -> memoryview:
    """A flat view of a bytes-like object."""
    if not isinstance(data, Buffer):
        raise TypeError(f"a bytes-like object is required, not {type(data).__name__!r}")
    view = memoryview(data)
    return view.cast("B") if view.nbytes else memoryview(b"")


class ZstdDict:
    """Represents a Zstandard dictionary.

    *dict_content* is a bytes-like object. With *is_raw* it may be any content, and not only a
    dictionary in the format that training gives.
    """

    __module__ = "compression.zstd"

    def __init__(self, dict_content: Buffer, /, *, is_raw: bool = False) -> None:
        self._content = bytes(bytes_of(dict_content))
        if len(self._content) < len(_DICTIONARY_MAGIC) + 4:
            raise ValueError(
                "Zstandard dictionary content too short (must have at least eight bytes)"
            )
        if not is_raw and not self.dict_id:
            raise ValueError("invalid Zstandard dictionary")

    def __len__(self) -> int:
        return len(self._content)

    def __repr__(self) -> str:
        return f"<ZstdDict dict_id={self.dict_id} dict_size={len(self)}>"

    @property
    def dict_content(self) -> bytes:
        """The content of the dictionary."""
        return self._content

    @property
    def dict_id(self) -> int:
        """The dictionary's ID, or 0 if it is raw content."""
        is_trained = self._content.startswith(_DICTIONARY_MAGIC)
        return int.from_bytes(self._content[4:8], "little") if is_trained else 0

    @property
    def as_digested_dict(self) -> tuple["ZstdDict", int]:
        """Load as a digested dictionary."""
        return self, _DIGESTED

    @property
    def as_undigested_dict(self) -> tuple["ZstdDict", int]:
        """Load as an undigested dictionary."""
        return self, _UNDIGESTED

    @property
    def as_prefix(self) -> tuple["ZstdDict", int]:
        """Load as content that comes before the first frame."""
        return self, _PREFIX


def dictionary_of(zstd_dict: object) -> tuple[bytes, bool]:
    """The content of a `zstd_dict` argument, and whether it is a prefix."""
    match zstd_dict:
        case None:
            return b"", False
        case ZstdDict():
            return zstd_dict.dict_content, False
        case (ZstdDict() as dictionary, 0 | 1 | 2 as kind):
            return dictionary.dict_content, kind == _PREFIX
    raise TypeError("zstd_dict argument should be a ZstdDict object.")


def parameters_of(options: object, *, is_compress: bool) -> dict[str, int]:
    """Check an `options` argument, and give its parameters by their names."""
    if options is None:
        return {}
    kind, owner, other = (
        ("compression", "ZstdCompressor", "DecompressionParameter")
        if is_compress
        else ("decompression", "ZstdDecompressor", "CompressionParameter")
    )
    if not isinstance(options, dict):
        raise TypeError(f"{owner}() argument 'options' must be dict, not {type(options).__name__}")
    parameters: dict[str, int] = {}
    for key, given in options.items():
        if type(key).__name__ == other:
            raise TypeError(f"{kind} options dictionary key must not be a {other} attribute")
        name, lowest, highest = parameter(key, is_compress=is_compress)
        value = operator.index(given)
        if name == "compression_level":
            parameters |= level_parameter(value)
        elif name.endswith("_flag"):
            parameters[name] = int(value != 0)
        elif value == 0 or name in _OF_THREADS:
            # 0 leaves the choice to the library.
            continue
        elif lowest <= value <= highest:
            parameters[name] = value
        else:
            raise ValueError(
                f"{kind} parameter {name!r} received an illegal value {value}; "
                f"the valid range is [{lowest}, {highest}]"
            )
    return parameters


def parameter(key: SupportsIndex, *, is_compress: bool) -> Parameter:
    """The parameter that zstd numbers so."""
    number = operator.index(key)
    if found := (COMPRESSION if is_compress else DECOMPRESSION).get(number):
        return found
    kind = "compression" if is_compress else "decompression"
    raise ValueError(f"invalid {kind} parameter 'unknown parameter (key {number})'")


def level_parameter(level: Any) -> dict[str, int]:
    """Check a `level` argument."""
    if not isinstance(level, int):
        raise TypeError("invalid type for level, expected int")
    name, lowest, highest = COMPRESSION[100]
    if not lowest <= level <= highest:
        raise ValueError(
            f"illegal compression level {level}; the valid range is [{lowest}, {highest}]"
        )
    return {name: int(level)}
