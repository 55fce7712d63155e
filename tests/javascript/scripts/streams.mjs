import fs from "node:fs";
import { PassThrough, Readable, Transform, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { finished, pipeline } from "node:stream/promises";
import zlib from "node:zlib";

const upper = () =>
  new Transform({ transform: (chunk, _, done) => done(null, chunk.toString().toUpperCase()) });
await pipeline(
  Readable.from(["one\n", "two\n"]),
  upper(),
  zlib.createGzip(),
  fs.createWriteStream("out.gz"),
);
console.log(
  await text(fs.createReadStream("out.gz").pipe(zlib.createGunzip()).pipe(new PassThrough())),
);
const out = fs.createWriteStream("plain.txt");
for (let n = 0; n < 5; n++) out.write(`line ${n}\n`);
await finished(out.end());
console.log(
  out.bytesWritten,
  await fs
    .createReadStream("plain.txt", { start: 7, end: 12, encoding: "utf8", highWaterMark: 4 })
    .toArray(),
);
console.log(
  await Readable.from([1, 2, 3])
    .map((n) => n * 2)
    .toArray(),
);
await pipeline(fs.createReadStream("absent"), new Writable()).catch((error) =>
  console.log(error.code),
);
await pipeline(process.stdin, upper(), process.stdout);
