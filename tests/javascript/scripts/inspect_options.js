const { inspect } = require("util");
const value = {
  z: [1, 2, { deep: { deeper: [3] } }],
  a: "text",
  m: new Map([
    [2, 1],
    [1, 2],
  ]),
  n: 1234567.1234,
};
for (const options of [
  { depth: 0 },
  { depth: null },
  { depth: -1 },
  { compact: false },
  { compact: true },
  { compact: 1 },
  { breakLength: Infinity },
  { breakLength: 20 },
  { sorted: true },
  { colors: true },
  { maxArrayLength: 1, maxStringLength: 2 },
  { numericSeparator: true },
]) {
  console.log(inspect(value, options));
}
console.log(inspect(value, false, 0), inspect([1], { showHidden: true }), inspect("top"));
console.log(
  inspect(Object.defineProperty({}, "a", { get: () => 1, enumerable: true }), { getters: true }),
);
console.dir(value, { depth: 0 });
