const assert = require("assert");

const ones = (count) => Array(count).fill(1);
const nested = (last) => ({ a: 1, b: 2, c: 3, d: 4, e: 5, f: [last], g: 7, h: 8, i: 9, j: 0 });
function fail() {
  throw Object.assign(new TypeError("wrong"), { code: 404 });
}
const count = 2;
for (const attempt of [
  () => {
    assert(count === 3);
  },
  () => {
    assert.ok(["(", count].includes(")"));
  },
  () => {
    assert.ok(
      // It goes (over several lines.
      count > 5 && String(count).startsWith("a long text that keeps this call on its own line"),
    );
  },
  () => assert.strictEqual("test test", "test other"),
  () => assert.strictEqual("one\ntwo\nthree", "one\n2\nthree"),
  () => assert.strictEqual({ a: 1 }, { a: 1 }),
  () => assert.deepStrictEqual(nested(6), nested("6")),
  () => assert.deepStrictEqual([1, 2, 1], [2, 1]),
  () => assert.deepStrictEqual([...ones(8), 0, ...ones(4)], [...ones(8), 0, ...ones(5)]),
  () => assert.deepStrictEqual(ones(28), Array(28).fill(2)),
  () => assert.deepStrictEqual({ a: 1 }, { a: 1, b: 2 }),
  () => assert.notStrictEqual(ones, ones),
  () => assert.notDeepEqual({ a: 1 }, { a: "1" }),
  () => assert.throws(fail, { code: 500, message: /wro/, name: "TypeError" }),
  () => assert.throws(fail, RangeError),
  () => assert.throws(fail, function isFine() {}),
  () => assert.deepStrictEqual(new Error("a"), new TypeError("a")),
  () => assert.match(5, /5/),
]) {
  try {
    attempt();
  } catch (error) {
    console.log(error.message);
  }
}
