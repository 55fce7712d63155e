//! Compression streams, whose state is in the host: in later cells, and under a memory limit.

use serde_json::json;

use crate::support::{Home, Session};

#[test]
fn a_javascript_stream_goes_on_after_a_fork_and_a_restart() {
    let home = Home::new();
    let first = home.serve(&[]).session("node");
    first.out(
        "const zlib = require('zlib'), { text } = require('stream/consumers');
         const lines = Array.from({ length: 20000 }, (_, n) => `line ${n}\\n`).join('');
         const pairs = [['Gzip', 'Gunzip'], ['BrotliCompress', 'BrotliDecompress']].map(([a, b]) => {
           const packer = new zlib[a]({ params: { 1: 4 } });
           packer.write(lines);
           packer.flush();
           return [packer, packer.pipe(new zlib[b]())];
         });",
    );
    let finish = |session: &Session, word: &str| {
        let code = format!(
            "for (const [packer, unpacker] of pairs) {{
               packer.end('{word}');
               console.log(await text(unpacker) === lines + '{word}');
             }}"
        );
        assert_eq!(session.out(&code), "true\ntrue");
    };
    finish(&first.sibling(first.call("session_fork", json!({}))), "fork");
    first.server.close();
    finish(&first.on(&home.serve(&[])), "restart");
}

#[test]
fn a_long_javascript_stream_of_an_earlier_cell_says_why_it_cannot_go_on() {
    let session = Session::start("node");
    session
        .out("const gzip = require('zlib').createGzip().resume(); gzip.write(Buffer.alloc(3e6))");
    session.run("gzip.end()").verdict("RTE").has("stderr", "begun in an earlier cell");
}

#[test]
fn a_stream_passes_far_more_than_the_memory_limit() {
    let code = "const zlib = require('zlib'), block = Buffer.alloc(1 << 20, 'some text ');
        let length = 0;
        await require('stream/promises').pipeline(
          function* () { for (let n = 0; n < 80; n++) yield block },
          zlib.createGzip({ level: 1 }),
          zlib.createGunzip({ chunkSize: 1 << 18 }),
          async (chunks) => { for await (const chunk of chunks) length += chunk.length },
        );
        length >> 20";
    let reply = Session::start("node").run_with(code, json!({"max_memory_mb": 32}));
    assert_eq!(reply.verdict("OK").text("result"), "80");
}

#[test]
fn streams_count_against_the_cell_while_they_are_open() {
    let session = Session::start("node");
    let limited = |code: &str| session.run_with(code, json!({"max_memory_mb": 32}));
    session.out("const zlib = require('zlib'), kept = []");
    let open = "for (let n = 0; n < 200; n++) { const gzip = zlib.createGzip();
        await new Promise((done) => gzip.write('a', done));";
    limited(&format!("{open} gzip.close() }}")).verdict("OK");
    limited(&format!("{open} kept.push(gzip) }}")).verdict("MLE");
    limited("zlib.brotliCompressSync(Buffer.alloc(1e6), { params: { 2: 24 } })").verdict("MLE");

    let python = Session::start("python");
    let code = "from compression import zstd
for _ in range(300): zstd.ZstdCompressor().compress(b'a')
try: zstd.ZstdCompressor(options={zstd.CompressionParameter.hash_log: 30}).compress(b'a')
except MemoryError: print('refused')";
    let reply = python.run_with(code, json!({"max_memory_mb": 256}));
    assert_eq!(reply.verdict("OK").text("stdout"), "refused\n");
}

#[test]
fn zstandard_goes_on_in_a_later_cell_or_says_why_not() {
    let home = Home::new();
    let first = home.serve(&[]).session("python");
    first.out(
        "import random
from compression import zstd
data = random.Random(1).randbytes(4 << 20)
short, long = zstd.ZstdCompressor(), zstd.ZstdCompressor()
packed = short.compress(data[:300_000])
long.compress(data)
unpacker = zstd.ZstdDecompressor()
start = unpacker.decompress(zstd.compress(b'abc' * 100_000), 5)
with zstd.open('read.zst', 'wb') as file: file.write(data)
reader, writer = zstd.open('read.zst'), zstd.open('written.zst', 'wb')
_ = writer.write(reader.read(3 << 20))",
    );
    first.server.close();
    let session = first.on(&home.serve(&[]));
    let code = "print(zstd.decompress(packed + short.flush()) == data[:300_000])
print(start + unpacker.decompress(b'') == b'abc' * 100_000)
with writer: writer.write(reader.read())
print(zstd.open('written.zst').read() == data)";
    assert_eq!(session.out(code), "True\nTrue\nTrue");
    session.run("long.flush()").verdict("RTE").has("stderr", "begun in an earlier cell");
}

#[test]
fn pandas_reads_and_writes_zstandard_or_refuses_an_option_by_name() {
    let session = Session::start("python");
    let code = "import pandas as pd
from compression import zstd
table = pd.DataFrame({'n': range(1000), 'word': 'é'})
table.to_csv('a.csv.zst', index=False, compression={'method': 'zstd', 'level': 9})
table.to_pickle('a.pkl.zst')
print(pd.read_csv('a.csv.zst').equals(table), pd.read_pickle('a.pkl.zst').equals(table))
print(zstd.open('a.csv.zst').readline())";
    assert_eq!(session.out(code), "True True\nb'n,word\\n'");
    let code = "table.to_csv('b.zst', compression={'method': 'zstd', 'compression_params': 1})";
    session.run(code).verdict("RTE").has("stderr", "'compression_params' is not available");
    session.run("zstd.train_dict([b'a'], 300)").verdict("RTE").has("stderr", "is_raw=True");
}
