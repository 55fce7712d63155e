const { isDeepStrictEqual } = require("util");
function loop() {
  const node = {};
  node.next = node;
  return node;
}
const pairs = [
  [NaN, NaN],
  [0, -0],
  [
    [1, 2],
    [2, 1],
  ],
  [{ a: undefined }, {}],
  [
    { a: 1, b: 2 },
    { b: 2, a: 1 },
  ],
  [Object.create(null), {}],
  [new Date(1), new Date(2)],
  [/a/g, /a/i],
  [Object(1), Object(2)],
  [new Set([{ a: 1 }, 2]), new Set([2, { a: 1 }])],
  [new Set([{}, {}]), new Set([{}, []])],
  [new Map([[{ k: 1 }, 1]]), new Map([[{ k: 1 }, 2]])],
  [new Map([[1, [1]]]), new Map([[1, [1]]])],
  [new Error("a"), new Error("b")],
  [Buffer.from("a"), Uint8Array.of(97)],
  [Uint8Array.of(1), Uint8Array.of(2)],
  [new ArrayBuffer(1), new ArrayBuffer(2)],
  [loop(), loop()],
  [{ [Symbol.iterator]: 1 }, {}],
  [new URL("a:b"), new URL("a:c")],
  [new Proxy([1], {}), [1]],
  [() => {}, () => {}],
];
for (const [left, right] of pairs)
  console.log(isDeepStrictEqual(left, right), isDeepStrictEqual(right, left));
