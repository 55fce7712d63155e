const fs = require("fs");
const path = require("path");
const files = {
  "lib/index.js": "exports.name = 'index'; exports.other = require('./other').seen;",
  "lib/other.js": "module.exports = { seen: Object.keys(require('.')) };",
  "config.json": '\ufeff{"rate": 2}',
  "counter.cjs": "#!/usr/bin/env node\nmodule.exports = ++globalThis.loads;",
  "plain.mjs": "export default 1; export const two = 2;",
  "node_modules/dual/package.json":
    '{"exports": {".": {"import": "./m.mjs", "require": "./c.js"}, "./sub/*": "./s/*.js"}, "imports": {"#own": "./s/a.js"}}',
  "node_modules/dual/c.js": "module.exports = ['required', require('#own'), require('inner')];",
  "node_modules/dual/m.mjs": "export default 'imported';",
  "node_modules/dual/s/a.js": "module.exports = 'a';",
  "node_modules/dual/node_modules/inner/package.json": '{"main": "dist/start"}',
  "node_modules/dual/node_modules/inner/dist/start.js": "module.exports = 'inner';",
};
for (const [name, text] of Object.entries(files)) {
  fs.mkdirSync(path.dirname(name), { recursive: true });
  fs.writeFileSync(name, text);
}
globalThis.loads = 0;
console.log(
  require("./lib"),
  require("./config"),
  require("dual"),
  require("dual/sub/a"),
  require("./plain.mjs").two,
);
console.log(
  require("./counter.cjs"),
  require("./counter.cjs"),
  delete require.cache[require.resolve("./counter.cjs")],
  require("./counter.cjs"),
);
for (const name of ["./absent", "inner", "dual/c.js", "node:absent"]) {
  try {
    require(name);
  } catch (error) {
    console.log(error.code);
  }
}
import("dual").then(console.log);
