const buffer = require("node:buffer");
const { StringDecoder } = require("node:string_decoder");

const abc = () => Buffer.from("abcabc");
const wide = Buffer.from("\u6100a", "utf16le");
for (const work of [
  () => Buffer.concat([], 4),
  () => Buffer.concat([abc()], 1.5),
  () => Buffer.from(new ArrayBuffer(4), 1, 4),
  () => Buffer.from(new ArrayBuffer(4), "1", -1),
  () => Buffer.from({ length: "2" }),
  () => Buffer.from({ [Symbol.toPrimitive]: () => "hi" }),
  () => Buffer.copyBytesFrom(new Uint16Array([1, 2, 3]), 1, 1),
  () => [Buffer.byteLength("a b c d", "base64"), Buffer.byteLength("zzz", "hex")],
  () => abc().compare(abc(), 0, 7),
  () => abc().compare(abc(), -1),
  () => abc().copy(abc(), 0, 7),
  () => abc().copy(abc(), "x", 1.9, 4),
  () => abc().fill("xy", -1),
  () => abc().fill("xy", 1, 9),
  () => abc().fill("7879", 1, "hex"),
  () => abc().fill(1, undefined, 2),
  () => abc().lastIndexOf("b", null),
  () => [wide.indexOf("a", "utf16le"), wide.indexOf("a")],
  () => abc().indexOf(new Uint16Array(1)),
  () => abc().write("x", "utf8", 0),
  () => abc().write("x", 0, 7),
  () => abc().write("a😀", 0, 5, "utf16le"),
  () => abc().toString("utf8", 1, NaN),
  () => abc().toString(null),
  () => abc().readUInt8("1"),
  () => abc().writeUInt8("256"),
  () => Object.assign(abc(), { note: 1 }),
  () => ((buffer.INSPECT_MAX_BYTES = 2), abc()),
  () => new StringDecoder("utf16le").write(Buffer.from("3dd84d", "hex")),
  () => [new StringDecoder()].map((each) => [each.write(Buffer.of(0xe2)), each.lastNeed]),
]) {
  try {
    console.log(work());
  } catch (error) {
    console.log(error.code);
  }
}
