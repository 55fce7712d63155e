"""pandas opens `.zst` files with the package zstandard, which is native. This stands in for it."""

from types import SimpleNamespace
from typing import Any

import pandas.io.common

from ...patching import Function, wrap


def install(zstd: Any) -> None:
    """Give pandas the three names of that package that it uses."""
    parameter = zstd.CompressionParameter
    parameters = {
        "level": parameter.compression_level,
        "threads": parameter.nb_workers,
        "write_checksum": parameter.checksum_flag,
        "write_content_size": parameter.content_size_flag,
        "write_dict_id": parameter.dict_id_flag,
    }

    def compressor(dict_data: object = None, **given: object) -> dict[str, object]:
        _refuse([name for name in given if name not in parameters])
        options = {parameters[name]: value for name, value in given.items() if value is not None}
        return {"zstd_dict": dict_data, "options": options}

    def decompressor(
        dict_data: object = None, max_window_size: int = 0, **given: object
    ) -> dict[str, object]:
        _refuse(list(given))
        bits = max(max_window_size.bit_length() - 1, 0)
        return {
            "zstd_dict": dict_data,
            "options": {zstd.DecompressionParameter.window_log_max: bits},
        }

    def open_file(file: object, mode: str, cctx: Any = None, dctx: Any = None) -> object:
        return zstd.open(file, mode, **(cctx or dctx))

    package = SimpleNamespace(
        ZstdCompressor=compressor, ZstdDecompressor=decompressor, open=open_file
    )

    def find(original: Function, name: str, *args: object, **kwargs: object) -> object:
        # With `errors="ignore"` it only asks whether a file may be one of that package's.
        is_needed = name == "zstandard" and not args and not kwargs
        return package if is_needed else original(name, *args, **kwargs)

    wrap(pandas.io.common, "import_optional_dependency", find)


def _refuse(names: list[str]) -> None:
    if names:
        raise TypeError(f"The zstd option {names[0]!r} is not available in this sandbox.")
