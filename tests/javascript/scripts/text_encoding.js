const bytes = new TextEncoder().encode("\ufeffž😀");
console.log(
  bytes,
  new TextDecoder().decode(bytes),
  new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.buffer).length,
);
const decoder = new TextDecoder();
console.log([...bytes].map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true })));
console.log(
  new TextDecoder("windows-1250").decode(Uint8Array.of(0x9e)),
  new TextDecoder("shift_jis").decode(Uint8Array.of(0x93, 0xfa)),
);
console.log(
  new TextDecoder("utf-16le").decode(Uint8Array.of(0xff, 0xfe, 65, 0)),
  new TextDecoder("latin1").encoding,
);
console.log(new TextEncoder().encodeInto("a€€", new Uint8Array(5)), atob(btoa("hi")));
for (const attempt of [
  () => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(255)),
  () => new TextDecoder("nope"),
]) {
  try {
    attempt();
  } catch (error) {
    console.log(error.name, error.code);
  }
}
