"""Writes the files in data/ with native pyarrow and Pillow. Run regenerate.py afterwards."""

from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import samples
from PIL import Image

DATA = Path(__file__).parent / "data"

tables = samples.tables()
tables["extensions"] = pd.DataFrame(
    {
        "ordered": pd.Categorical(["high", None, "low"], ["low", "mid", "high"], ordered=True),
        "period": pd.PeriodIndex(["2026-01", None, "1999-12"], freq="M"),
        "interval": pd.interval_range(0, 3),
    }
)
for name, table in tables.items():
    table.to_parquet(DATA / f"{name}.parquet")

# As Spark, DuckDB and others write them: without pandas' metadata.
foreign = pa.table(
    {
        "id": pa.array([1, None, 3, 4], pa.int32()),
        "name": pa.array(["prefix-a", "prefix-b", None, "q"], pa.large_string()),
        "code": pa.array([b"ab", None, b"cd", b"ef"], pa.binary(2)),
        "price": pa.array([Decimal("1.25"), None, Decimal(-3), Decimal(0)], pa.decimal128(9, 2)),
        "at": pa.array([981173106 * 10**9, None, None, -1], pa.timestamp("ns")),
        "clock": pa.array([1500, None, 0, 1], pa.time32("ms")),
        "pairs": pa.array([[("k", 1)], None, [], [("j", 2)]], pa.map_(pa.string(), pa.int64())),
        "point": pa.array([[1, 2], [3, 4], [5, None], [7, 8]], pa.list_(pa.int16(), 2)),
        "rows": [[{"a": "x"}], [], None, [{"a": None}, {"a": "y"}]],
    }
)
deltas = {"id": "DELTA_BINARY_PACKED", "name": "DELTA_BYTE_ARRAY"}
for name, options in {
    "gzip": {"compression": "gzip", "row_group_size": 3},
    "brotli_v2": {"compression": "brotli", "data_page_version": "2.0"},
    "lz4_int96": {"compression": "lz4", "use_deprecated_int96_timestamps": True},
    "zstd_bare": {"compression": "zstd", "store_schema": False, "store_decimal_as_integer": True},
    "delta": {"compression": "none", "use_dictionary": False, "column_encoding": deltas},
}.items():
    pq.write_table(foreign, DATA / f"foreign_{name}.parquet", **options)

# A few kilobytes that hold two gigabytes.
repeated = pa.DictionaryArray.from_arrays([0] * 2_000, ["x" * 2**20])
pq.write_table(pa.table({"text": repeated}), DATA / "oversized.pq", compression="zstd")

picture = samples.picture()
for name, mode, options in [
    ("baseline.jpg", "RGB", {"dpi": (300, 300)}),
    ("progressive.jpg", "RGB", {"progressive": True, "subsampling": 0}),
    ("grey.jpg", "L", {}),
    ("cmyk.jpg", "CMYK", {}),
    ("lossy.webp", "RGB", {}),
    ("lossy_alpha.webp", "RGBA", {}),
    ("lossless.webp", "RGBA", {"lossless": True}),
    ("animated.webp", "RGBA", {"save_all": True, "append_images": [picture.rotate(180)]}),
]:
    picture.convert(mode).save(DATA / name, **options)
    with Image.open(DATA / name) as image:
        image.convert("RGBA").save(DATA / f"{name}.png")
