//! Parquet, JPEG and WebP, whose codecs are the host's. The differential programs read the files
//! that the native libraries wrote.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::{NATIVE_PYTHON, each_fails, installed, python, with_samples};
use crate::support::{Home, Server, project, succeed};

const WRITE_SAMPLES: &str = "
import os, numpy as np, pandas as pd, samples
from PIL import Image
os.mkdir('out'); os.chdir('out')
for name, table in samples.tables().items(): table.to_parquet(f'{name}.parquet')
for codec in None, 'gzip', 'brotli', 'lz4', 'zstd':
    pd.DataFrame({'n': np.arange(100_000)}).to_parquet(f'{codec or \"none\"}.parquet', compression=codec)
exif = Image.Exif(); exif[0x0112] = 6
for name, mode in ('rgb.jpg', 'RGB'), ('grey.jpg', 'L'), ('rgba.webp', 'RGBA'):
    samples.picture().convert(mode).save(name, quality=95, exif=exif)
print(*os.listdir())";

#[test]
fn pyarrow_and_pillow_read_back_what_is_written() {
    let native = installed("native-python", &["pandas>=3,<4", "pyarrow", "pillow"]);
    let (session, home) = (with_samples(&Server::start(&[])), Home::new());
    for name in session.out(WRITE_SAMPLES).split(' ') {
        fs::write(home.path(name), session.read(&format!("out/{name}"))).unwrap();
    }
    let mut check = Command::new(NATIVE_PYTHON);
    check.arg("-B").arg(project("tests/python/read_back.py")).arg(home.path(""));
    assert_eq!(succeed(check.env("PYTHONPATH", native)).trim(), "all read back");
}

#[test]
fn a_table_comes_back_from_parquet_as_it_was() {
    let session = with_samples(&Server::start(&[]));
    let code = "
import io, pandas as pd, pathlib
paths = sorted(set(pathlib.Path('data').glob('*.parquet')) - set(pathlib.Path('data').glob('foreign*')))
for table in map(pd.read_parquet, paths):
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(table.to_parquet())), table)
print(len(paths))";
    assert_eq!(session.out(code), "12");
    let bins = "pd.DataFrame({'bin': pd.cut([1, 9], [0, 5])}).to_parquet('bins')\nprint(*pd.read_parquet('bins').bin)";
    assert_eq!(session.out(bins), "(0.0, 5.0] nan");
}

#[test]
fn what_cannot_be_stored_or_found_is_named() {
    let session = with_samples(&Server::start(&[]));
    session.out("import io, pandas as pd\nfrom PIL import Image\none = pd.DataFrame({'a': [1]})");
    each_fails(
        &session,
        &[
            (
                "pd.DataFrame({'mixed': [1, 'a']}).to_parquet()",
                "'mixed' as Parquet: it holds int and str",
            ),
            ("one.to_parquet(compression='rar')", "use snappy"),
            ("one.to_parquet(schema=1)", "option schema"),
            ("pd.read_parquet('data/text.parquet', columns=['nope'])", "no column 'nope'"),
            ("pd.read_parquet('absent.parquet')", "FileNotFoundError"),
            ("pd.read_parquet('samples.py')", "samples.py as Parquet: it has no Parquet footer"),
            ("Image.open('data/animated.webp').seek(1)", "Animated WebP"),
            ("Image.new('RGBA', (1, 1)).save('a.jpg')", "cannot write mode RGBA"),
            ("Image.new('L', (70_000, 1)).save('a.jpg')", "cannot encode JPEG"),
            (
                "Image.open(io.BytesIO(open('data/baseline.jpg', 'rb').read()[:-40])).load()",
                "truncated",
            ),
        ],
    );
}

#[test]
fn a_damaged_file_is_an_exception() {
    let code = "
import io, pathlib, random, warnings, pandas as pd
from PIL import Image
random.seed(1); warnings.simplefilter('ignore')
refused = 0
for path in sorted(pathlib.Path('data').iterdir()):
    if path.suffix in ('.jpg', '.webp') or path.name.startswith('foreign'):
        for _ in range(150):
            data = bytearray(path.read_bytes())
            at, length = random.randrange(len(data)), random.choice([1, 1, 5])
            data[at : at + length] = random.choice([random.randbytes(length), b'\\xff' * length, b''])
            try:
                if path.suffix == '.parquet': pd.read_parquet(io.BytesIO(data))
                else: Image.open(io.BytesIO(data)).load()
            except Exception: refused += 1
refused > 500";
    let session = with_samples(&Server::start(&[]));
    let reply = session.run_with(code, json!({"max_memory_mb": 300, "timeout": 170}));
    assert_eq!(reply.verdict("OK").text("result"), "True");
}

#[test]
fn a_file_that_would_not_fit_is_refused_by_the_memory_limit() {
    let session = with_samples(&Server::start(&[]));
    session.out(
        "import io, pandas as pd\nfrom PIL import Image\nphoto = bytearray(open('data/baseline.jpg', 'rb').read())\n\
         at = photo.index(b'\\xff\\xc0') + 5; photo[at : at + 4] = (5000).to_bytes(2) * 2",
    );
    for code in ["pd.read_parquet('data/oversized.pq')", "Image.open(io.BytesIO(photo)).load()"] {
        let reply = session.run_with(code, json!({"max_memory_mb": 300})).verdict("MLE");
        reply.has("stderr", "MemoryError: cannot").has("session_state", "kept");
    }
}

#[test]
fn a_schema_nested_without_end_is_refused() {
    // Each field is a group that holds the next.
    let code = r"
import io, pandas as pd
def nested(depth, count):
    footer = b'\x15\x02\x19\xfc' + count + b'\x35\x02\x18\x01a\x15\x02\0' * depth + b'\x15\x02\x25\x02\x18\x01a\0'
    pd.read_parquet(io.BytesIO(footer + len(footer).to_bytes(4, 'little') + b'PAR1'))";
    let session = python();
    session.out(code);
    each_fails(
        &session,
        &[
            (r"nested(2**13 - 1, b'\x80\x40')", "nested more than"),
            (r"nested(2**21 - 1, b'\x80\x80\x80\x01')", "fields"),
        ],
    );
}

#[test]
fn a_slow_codec_is_stopped_with_its_cell() {
    let session = python();
    session.out(
        "import numpy as np, pandas as pd\ntable = pd.DataFrame({'x': np.random.rand(3_000_000)})",
    );
    let slow = "while True: table.to_parquet(compression='brotli', compression_level=11)";
    let reply = session.run_with(slow, json!({"timeout": 0.5})).verdict("TLE");
    reply.has("session_state", "kept").has("stderr", "KeyboardInterrupt");
}
