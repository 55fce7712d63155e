const zlib = require("zlib");
const { promisify } = require("util");
const text = "a line of text\n".repeat(50_000);
for (const [pack, unpack] of [
  ["gzip", "gunzip"],
  ["deflate", "inflate"],
  ["deflateRaw", "inflateRaw"],
  ["gzip", "unzip"],
]) {
  const packed = zlib[`${pack}Sync`](text, { level: 9 });
  console.log(packed.length < 9000, zlib[`${unpack}Sync`](packed).toString() === text);
  try {
    zlib[`${unpack}Sync`](packed.subarray(0, -20));
  } catch (error) {
    console.log(error.code, error.errno, error.message);
  }
}
console.log(
  zlib.gzipSync("").subarray(0, 10),
  zlib.inflateSync(Buffer.from("eJxLTEoGAAJNASc=", "base64")).toString(),
);
console.log(
  zlib.gunzipSync(Buffer.concat([zlib.gzipSync("a"), zlib.gzipSync("b")])).toString(),
  zlib.crc32("abc"),
);
promisify(zlib.gunzip)("not packed").catch((error) => console.log(error.code, error.message));
