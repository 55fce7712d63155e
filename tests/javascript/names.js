// Prints a line for each built-in module, and one for the global object: its names, each with its
// type unless it is a function.

/** @param {string} label @param {any} holder @param {string[]} names */
function print(label, holder, names) {
  const typed = names
    .filter((name) => holder[name] !== undefined)
    .map((name) => `${name}:${typeof holder[name]}`.replace(/:function$/, ""));
  console.log(label, `:${typeof holder}`, ...typed.toSorted());
}

const prefixed = ["node:sea", "node:test", "node:test/reporters"];
for (const name of [...require("module").builtinModules, ...prefixed]) {
  const exported = require(name);
  print(name, exported, Object.keys(exported));
}
print("globalThis", globalThis, Object.getOwnPropertyNames(globalThis));
