// Text that is converted between encodings, or that arrives in pieces.
const { SlowBuffer, transcode } = require("node:buffer");

console.log(
  transcode(Buffer.from("é€"), "utf8", "latin1"),
  transcode(Buffer.from("é€"), "utf8", "ucs2"),
);
const bytes = SlowBuffer(6).fill(0);
console.log(bytes.utf8Write("aé€", 1), bytes.hexSlice(1, 4), bytes.latin1Slice(1, 3));

for (const [encoding, hex] of [
  ["shift_jis", "93fa967b8cea41835c"],
  ["gb18030", "d6d0cec4419439fc36"],
  ["euc-kr", "c7d1b1db41"],
  ["big5", "a4a4a4e541"],
]) {
  const decoder = new TextDecoder(encoding);
  const pieces = Array.from(Buffer.from(hex, "hex"), (byte) =>
    decoder.decode(Uint8Array.of(byte), { stream: true }),
  );
  console.log(pieces, [decoder.decode()]);
}
