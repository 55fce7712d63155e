const buffer = Buffer.alloc(24);
let at = buffer.writeUInt16BE(0xcafe);
at = buffer.writeInt32LE(-2, at);
at = buffer.writeDoubleBE(Math.PI, at);
at = buffer.writeBigUInt64LE(2n ** 63n, at);
console.log(buffer.writeIntBE(-300, at, 2), buffer);
console.log(
  buffer.readUint8(1),
  buffer.readInt32LE(2),
  buffer.readDoubleBE(6),
  buffer.readBigInt64LE(14),
  buffer.readIntBE(22, 2),
);
const view = buffer.slice(0, 2);
view[0] = 1;
console.log(
  buffer[0],
  Buffer.isBuffer(view),
  view instanceof Uint8Array,
  view.map((byte) => byte + 1),
  view.constructor.name,
);
const text = Buffer.concat([Buffer.from("abc"), new Uint8Array([97, 98])]);
console.log(
  text.indexOf("ab", 1),
  text.lastIndexOf("ab"),
  text.includes(99),
  text.indexOf("zz"),
  text.equals(view),
);
console.log(
  [text, view].toSorted(Buffer.compare),
  text.copy(buffer, 22),
  Buffer.from([1, 2]).swap16(),
);
for (const attempt of [
  () => view.readUInt16LE(1),
  () => view.writeUInt8(256),
  () => Buffer.from(5),
  () => text.toString("nope"),
]) {
  try {
    attempt();
  } catch (error) {
    console.log(error.code, error.message);
  }
}
