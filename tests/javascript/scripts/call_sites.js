const path = require("node:path");
const vm = require("node:vm");

function withPreparer(prepare, work) {
  const usual = Error.prepareStackTrace;
  Error.prepareStackTrace = prepare;
  try {
    return work();
  } finally {
    Error.prepareStackTrace = usual;
  }
}

const describe = (site) =>
  [site.getFunctionName(), path.basename(site.getFileName()), site.getLineNumber()].join();
const firstTwo = (error, sites) => [error.message, ...sites.slice(0, 2).map(describe)];

class Custom extends Error {}
function made() {
  return new Custom("made").stack;
}
function captured(below) {
  const holder = { message: "captured" };
  Error.captureStackTrace(holder, below);
  return holder.stack;
}
function caller(work, argument) {
  return work.call(undefined, argument);
}

console.log(withPreparer(firstTwo, () => caller(made)));
console.log(withPreparer(firstTwo, () => caller(captured)));
console.log(withPreparer(firstTwo, () => caller(captured, captured)));
const facts = (_, [site]) => [site.isNative(), site.isEval(), `${site}`.startsWith("made (")];
console.log(withPreparer(facts, made));
console.log(withPreparer(() => new Error("inner").stack.split("\n")[0], made));
console.log(vm.runInNewContext("Error.prepareStackTrace = () => 'own'; new Error().stack"));
console.log(made().split("\n")[0]);

const v8 = require("node:v8");
const value = { when: new Date(0), sizes: new Map([[1n, new Set([-0])]]), bytes: Buffer.of(1) };
value.self = value;
console.log(v8.deserialize(v8.serialize(value)));
