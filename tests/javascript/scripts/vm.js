const vm = require("node:vm");

function show(name, work) {
  try {
    console.log(name, work());
  } catch (error) {
    console.log(name, "throws", error.name, error.code ?? "", error instanceof Error);
  }
}

const sandbox = vm.createContext({ count: 1, log: console.log });
const inside = (code, options) => vm.runInContext(code, sandbox, options);
inside("var declared = count++; function twice(n) { return 2 * n }; let own = 3; free = 4");
console.log(Object.entries(sandbox).toSorted(), inside("own"), vm.isContext(sandbox));
show("isolated", () => inside("[typeof process, typeof require, typeof setTimeout].join()"));
show("missing", () => inside("nowhere"));
show("strict", () => inside("'use strict'; nowhere = 1"));
show("own built-ins", () => [inside("[]") instanceof Array, Array.isArray(inside("[]"))]);
inside("Array.prototype.extra = 1");
show("untouched", () => [].extra);
show("this", () => inside("this === globalThis && Function('return this')() === this"));
const later = inside("() => { made = added + 1; eval('0, eval')('var indirect = 6') }");
sandbox.added = 10;
later();
show("live", () => [sandbox.made, sandbox.indirect]);
show("redeclared", () => inside("var declared; declared"));
show("undeletable", () => inside("delete declared"));
Object.defineProperty(sandbox, "computed", { get: () => 8, configurable: true });
show("accessor", () => inside("Object.getOwnPropertyDescriptor(this, 'computed').get()"));
show("lexical twice", () => inside("let own"));
show("dates", () => inside("[new Date('March 7, 2020').getDay(), new Date() instanceof Date]"));
show("locales", () => inside("(1234.5).toLocaleString('de-DE') + 'a'.localeCompare('B')"));
show(
  "stack",
  () => inside("new Error('e').stack", { filename: "a.js", lineOffset: 4 }).match(/a\.js:\d+/)[0],
);

const script = new vm.Script("total += 2");
const [first, second] = [{ total: 0 }, { total: 10 }];
for (const each of [first, second, first]) script.runInNewContext(each);
console.log(first, second);
show("syntax", () => new vm.Script("1 +"));
show("here", () => [vm.runInThisContext("var shared = 5; typeof script"), globalThis.shared]);
show("function", () =>
  vm.compileFunction("return a + b + count", ["a"], {
    parsingContext: sandbox,
    contextExtensions: [{ b: 10 }],
  })(100),
);
show("no eval", () =>
  vm.runInNewContext(
    "(() => {}).constructor('1')",
    {},
    { contextCodeGeneration: { strings: false } },
  ),
);

for (const code of [
  "for (;;) try { for (;;); } catch {}",
  "new Promise(() => { for (;;); }); 1",
  "/^(a+)+$/.test('a'.repeat(50) + 'b')",
])
  show("timeout", () => {
    try {
      return inside(code, { timeout: 20 });
    } catch (error) {
      return error.code;
    }
  });
show("in time", () => inside("twice(21)", { timeout: 60_000 }));

// A promise job outlives the context that queued it.
let total = 0;
for (let at = 0; at < 60; at++)
  new Promise((resolve) => vm.runInNewContext("resolve(1)", { resolve })).then((n) => (total += n));
inside("import('node:fs')").catch((error) => setTimeout(console.log, 0, error.code, total));
