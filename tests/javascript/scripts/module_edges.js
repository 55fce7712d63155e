// Edge cases of assert, util and url.

const assert = require("node:assert");
const url = require("node:url");
const util = require("node:util");

const { isDeepStrictEqual: same } = util;
const long = () => Array.from({ length: 200_000 }, (_, at) => at);
const tagged = (message) => Object.assign(new Error(message), { [Symbol.toStringTag]: "Own" });
const throwing = () => null.fails;
class Point {
  get size() {
    return 1;
  }
}
const revoked = Proxy.revocable({}, {});
revoked.revoke();

for (const work of [
  () => [same(new Date(NaN), new Date(NaN)), same(tagged("a"), tagged("b"))],
  () => [same(long(), long()), same(long(), Object.assign(long(), { a: 1 })), same([0], [-0])],
  () => [same(Array(1e9), Array(1e9)), same(Array(1), [undefined])],
  () => [
    same(Float64Array.of(NaN), Float64Array.of(NaN)),
    same(Float32Array.of(0), Float32Array.of(-0)),
  ],
  () => assert.deepEqual(Float32Array.of(0), Float32Array.of(-0)),
  () => assert.deepEqual(Float32Array.of(NaN), Float32Array.of(NaN)),
  () => assert.strictEqual(undefined),
  () => assert.throws(throwing, {}),
  () => assert.throws(() => assert.fail("same"), "same"),
  () => assert.throws(throwing, { "": 1 }),
  () => util.inspect(Object.assign(long(), { a: 1 }), { maxArrayLength: 1 }),
  () => util.format("%o %o %s", new Point(), new Proxy([1], {}), revoked.proxy),
  () => util.format("%o", Uint8Array.of(1)),
  () => util.formatWithOptions({ numericSeparator: true }, "%d %s", 1e6, 10n ** 6n),
  () => [util.promisify(throwing)].map((once) => once === util.promisify(once)),
  () => [util.callbackify(throwing).name, util.callbackify(throwing).length],
  () => new (util.deprecate(Point, "old"))() instanceof Point,
  () => url.fileURLToPath("file://host/a"),
  () => url.fileURLToPath("file:///a%2Fb"),
  () => url.pathToFileURL("/a [b]^|~\x01 b").href,
  () => new URLSearchParams("a=1&b=2").keys(),
  () => new URLSearchParams().append("a"),
  () => require("node:path").join(1),
]) {
  try {
    console.log(work());
  } catch (error) {
    console.log(error.code);
  }
}
