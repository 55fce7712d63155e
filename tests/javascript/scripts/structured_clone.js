class Point {
  x = 1;
}
const shared = { n: 1 };
const original = {
  list: [shared, shared],
  when: new Date(0),
  map: new Map([[shared, new Set([/a/g])]]),
  bytes: Uint16Array.of(1, 2),
  point: new Point(),
  big: 1n,
};
original.self = original;
const copy = structuredClone(original);
shared.n = 2;
console.log(copy, copy.list[0] === copy.list[1], copy.map.has(copy.list[0]));
const error = structuredClone(new RangeError("far", { cause: 1 }));
console.log(error instanceof RangeError, error.message, error.cause);
for (const value of [{ run() {} }, Symbol("s"), new WeakMap()]) {
  try {
    structuredClone(value);
  } catch ({ name, message }) {
    console.log(name, message);
  }
}
