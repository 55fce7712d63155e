const util = require("util");
const { types } = util;
console.log(
  types.isDate(new Date()),
  types.isPromise(Object.create(Promise.prototype)),
  types.isAsyncFunction(async () => {}),
);
console.log(
  types.isTypedArray(Buffer.alloc(1)),
  types.isNativeError(new RangeError()),
  types.isProxy(new Proxy({}, {})),
  types.isGeneratorObject((function* () {})()),
);
console.log(util.format("%s:%d", "a", 1, {}), util.stripVTControlCharacters("\x1b[1mbold\x1b[22m"));
const options = {
  verbose: { type: "boolean", short: "v" },
  name: { type: "string", short: "n", multiple: true },
  size: { type: "string", default: "m" },
};
console.log(
  util.parseArgs({
    args: ["-vna", "--name=b=c", "file", "--", "-x"],
    options,
    allowPositionals: true,
  }),
);
try {
  util.parseArgs({ args: ["--other"], options });
} catch (error) {
  console.log(error.code);
}
function Child() {}
util.inherits(Child, Map);
console.log(Child.prototype instanceof Map);
util.callbackify(async (n) => n + 1)(1, console.log);
