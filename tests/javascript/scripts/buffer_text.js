const { StringDecoder } = require("string_decoder");
const bytes = Buffer.from("añ€😀?>");
for (const encoding of ["hex", "base64", "base64url", "latin1", "ascii", "utf16le", "utf8"]) {
  console.log(
    encoding,
    JSON.stringify(bytes.toString(encoding)),
    Buffer.from(bytes.toString(encoding), encoding),
  );
}
console.log(
  Buffer.from("aGk\n=junk", "base64"),
  Buffer.from("abzz", "hex"),
  Buffer.from("\ud800"),
  Buffer.from([0xff, 0x41]).toString(),
);
console.log(
  Buffer.byteLength("€"),
  JSON.stringify(bytes.subarray(0, 2)),
  `${bytes}`,
  Buffer.alloc(60),
  Buffer.alloc(0),
);
const small = Buffer.alloc(4);
console.log(
  small.write("a€€"),
  small,
  Buffer.alloc(5, "ab"),
  Buffer.from("\ufeffa").toString().length,
);
const decoder = new StringDecoder("utf8");
console.log(
  [...bytes].map((byte) => decoder.write(Buffer.of(byte))),
  decoder.end(Buffer.of(0xe2)),
);
