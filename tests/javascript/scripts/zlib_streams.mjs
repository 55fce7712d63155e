import { once } from "node:events";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { inherits } from "node:util";
import zlib from "node:zlib";

const { constants } = zlib;
let seed = 5;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
const text = Buffer.from(Array.from({ length: 30000 }, () => `w${random(9999)} `).join(""));
const failure = (error) => [error.name, error.code, error.errno, error.message];
function attempt(work) {
  try {
    console.log(work());
  } catch (error) {
    console.log(failure(error));
  }
}

function* pieces(bytes) {
  for (let at = 0; at < bytes.length;) yield bytes.subarray(at, (at += [1, 700, 70000][random(3)]));
}

// Any cutting of the input and the output gives the same data.
for (const [Packer, Unpacker, options] of [
  [zlib.Gzip, zlib.Gunzip, {}],
  [zlib.Gzip, zlib.Unzip, { level: 0, chunkSize: 1000 }],
  [zlib.Deflate, zlib.Unzip, { windowBits: 9, memLevel: 1, strategy: constants.Z_RLE }],
  [zlib.Deflate, zlib.Inflate, { dictionary: text.subarray(0, 900) }],
  [zlib.DeflateRaw, zlib.InflateRaw, { dictionary: text, flush: constants.Z_SYNC_FLUSH }],
  [zlib.BrotliCompress, zlib.BrotliDecompress, { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } }],
]) {
  const [packer, unpacker] = [new Packer(options), new Unpacker(options)];
  const packed = await buffer(Readable.from(pieces(text)).pipe(packer));
  const result = await buffer(Readable.from(pieces(packed)).pipe(unpacker));
  console.log(Packer.name, result.equals(text), packer.bytesWritten);
  console.log(unpacker.bytesWritten === packed.length);
}

// Output comes before the end.
for (const [packer, unpacker] of [
  [zlib.createGzip(), zlib.createGunzip()],
  [zlib.createBrotliCompress(), zlib.createBrotliDecompress()],
]) {
  packer.pipe(unpacker);
  for (const word of ["first", "second"]) {
    packer.write(word);
    packer.flush();
    console.log(String(await once(unpacker, "data")));
  }
  await new Promise((resolve) => packer.close(resolve));
}

const changing = zlib.createDeflate({ level: 9 });
const changed = buffer(changing);
changing.write(text);
changing.params(0, constants.Z_DEFAULT_STRATEGY, () => changing.end(text));
console.log((await changed).length > text.length, zlib.inflateSync(await changed).length);

const member = zlib.gzipSync("abc");
const withDictionary = zlib.deflateSync("abc", { dictionary: Buffer.from("abc") });
attempt(() => String(zlib.gunzipSync(Buffer.concat([member, member, Buffer.alloc(9)]))));
attempt(() => zlib.gunzipSync(Buffer.concat([member, Buffer.from("garbage")])));
attempt(() => zlib.gunzipSync(member.subarray(0, -3)));
attempt(() => zlib.gunzipSync(member.subarray(0, -3), { finishFlush: constants.Z_SYNC_FLUSH }));
attempt(() => zlib.gunzipSync(Buffer.concat([member.subarray(0, -8), Buffer.alloc(8)])));
attempt(() => zlib.inflateSync(withDictionary));
attempt(() => zlib.inflateSync(withDictionary, { dictionary: Buffer.from("other") }));
attempt(() => zlib.inflateRawSync("hello world"));
attempt(() => zlib.brotliDecompressSync("hello world"));
attempt(() => zlib.brotliDecompressSync(""));
attempt(() => String(zlib.brotliDecompressSync(Buffer.from("CwKAaGVsbG8D", "base64"))));
attempt(() => zlib.gunzipSync(member, { maxOutputLength: 2 }));
attempt(() => zlib.createGzip({ level: 10 }));
attempt(() => zlib.createBrotliCompress({ params: { 99: 1 } }));
attempt(() => zlib.gzipSync("abc", { info: true }).engine.bytesWritten);

// As pngjs does.
function Older(options) {
  zlib.Gunzip.call(this, options);
}
inherits(Older, zlib.Gunzip);
const older = new Older({ chunkSize: 64 });
older._handle.writeSync(constants.Z_FINISH, member, 0, member.length, older._outBuffer, 0, 64);
console.log(older._writeState, String(older._outBuffer.subarray(0, 3)));

// As minizlib does.
const engine = zlib.Gzip();
const handle = Object.assign(engine._handle, { close() {} });
const parts = [constants.Z_NO_FLUSH, constants.Z_FULL_FLUSH, constants.Z_FINISH].map((flag) => {
  engine._handle = handle;
  return Buffer.from(engine._processChunk(Buffer.from("abc"), flag));
});
console.log(String(zlib.gunzipSync(Buffer.concat(parts))));
console.log(Object.entries(constants).sort().join(" "));
