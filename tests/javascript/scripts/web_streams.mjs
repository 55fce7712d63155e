import { resolveObjectURL } from "node:buffer";
import fs from "node:fs";
import stream, { Duplex, PassThrough, Readable, Writable } from "node:stream";
import * as consumers from "node:stream/consumers";
import { finished, pipeline } from "node:stream/promises";
import * as web from "node:stream/web";
import zlib from "node:zlib";

const why = (error) => console.log(error.name, error.code);
console.log(Object.keys(web).filter((name) => web[name] !== globalThis[name]));
console.log(new ReadableStream(), new TransformStream(), new TextDecoderStream("latin1").encoding);

const through = ReadableStream.from(["a\ud83d", "\ude00", "é"])
  .pipeThrough(new TextEncoderStream())
  .pipeThrough(new CompressionStream("gzip"))
  .pipeThrough(new DecompressionStream("gzip"))
  .pipeThrough(new TextDecoderStream());
console.log(await consumers.text(through), stream.isDisturbed(through), stream.isReadable(through));

// Everything is written before anything is read.
const compression = new CompressionStream("deflate-raw");
const writer = compression.writable.getWriter();
const numbers = Buffer.from(Array.from({ length: 60000 }, (_, n) => (n * n) % 65521).join());
writer.write(numbers);
writer.close();
console.log(zlib.inflateRawSync(await consumers.buffer(compression.readable)).equals(numbers));
await consumers
  .text(new Blob(["bad"]).stream().pipeThrough(new DecompressionStream("gzip")))
  .catch(why);

const upper = new TransformStream({
  transform: (chunk, to) => to.enqueue(`${chunk}`.toUpperCase()),
});
await pipeline(Readable.from(["a", "b"]), upper, fs.createWriteStream("upper.txt"));
await Readable.toWeb(fs.createReadStream("upper.txt")).pipeTo(
  Writable.toWeb(fs.createWriteStream("copy.txt")),
);
console.log(fs.readFileSync("copy.txt", "utf8"));
const seen = [];
const sink = new WritableStream({ write: (chunk) => seen.push(`${chunk}`) });
await pipeline(
  Readable.fromWeb(ReadableStream.from(["x", "y"]), { objectMode: true }),
  Duplex.fromWeb(Duplex.toWeb(new PassThrough())),
  Writable.fromWeb(sink),
);
await finished(sink);
console.log(seen.join(""), sink);

const failing = () => new ReadableStream({ pull: (to) => to.error(new RangeError("failed")) });
await finished(failing()).catch(why);
await consumers.text(Readable.fromWeb(failing())).catch(why);
const source = new PassThrough();
const reading = Readable.toWeb(source).getReader().read();
source.destroy();
await reading.catch(why);
const locked = new ReadableStream();
locked.getReader();
await locked.cancel().catch(why);

const [client, server] = stream.duplexPair();
client.end("ping");
server.on("data", (data) => server.end(`${data} pong`));
console.log(await consumers.text(client));

const bytes = new Uint8Array([65, 66]);
const blob = new Blob(["é", bytes, new Blob([1, null]), bytes.buffer], { type: "Text/Plain" });
bytes.fill(0);
console.log(blob, await blob.text(), await blob.slice(3, -3).text(), blob.slice(9, 2).size);
console.log(await structuredClone({ blob }).blob.bytes(), await consumers.blob(blob.stream()));
const { value } = await blob.stream().getReader({ mode: "byob" }).read(new Uint8Array(1));
console.log(value, await consumers.text(Duplex.from(blob)));
console.log(new File([blob], "a.txt", { lastModified: 5 }));
const url = URL.createObjectURL(blob);
console.log(
  url.slice(0, 14),
  resolveObjectURL(url),
  URL.revokeObjectURL(url),
  resolveObjectURL(url),
);

fs.writeFileSync("numbers.txt", numbers);
const opened = await fs.openAsBlob("numbers.txt", { type: "text/csv" });
console.log(opened, await opened.slice(5, 20).slice(2).text());
console.log((await consumers.buffer(opened.stream())).equals(numbers));
fs.appendFileSync("numbers.txt", "more");
await opened.text().catch(why);

const passing = new PassThrough();
passing.write(new Uint16Array([65]), console.log);
passing.end(new DataView(bytes.buffer), console.log);
console.log(await consumers.buffer(passing), JSON.stringify({ passed: new TransformStream() }));
