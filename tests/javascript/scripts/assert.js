const assert = require("assert");
for (const attempt of [
  () => assert.strictEqual(1, 2),
  () => assert.strictEqual("first long text", 12345),
  () => assert.equal(1, "2"),
  () => assert.deepStrictEqual([1], [2]),
  () => assert.deepStrictEqual({ a: 1, b: "x" }, { a: 1, b: "y" }),
  () => assert.strict.deepEqual(1, "1"),
  () => assert.notStrictEqual(1, 1),
  () => assert(false, "own words"),
  () => assert.fail(),
  () => assert.match("abc", /x/),
  () => assert.throws(() => {}, TypeError),
  () => assert.throws(() => JSON.parse("{"), { name: "SyntaxError" }),
  () => assert.throws(() => assert.ifError(5), /unwanted/),
  () => assert.doesNotThrow(() => assert.fail("inner")),
  () => assert.deepEqual({ a: [1] }, { a: ["1"] }),
]) {
  try {
    attempt();
    console.log("passed");
  } catch (error) {
    console.log(error.name, error.code, error.operator, JSON.stringify(error.message));
  }
}
assert.rejects(Promise.resolve()).catch((error) => console.log(error.message));
