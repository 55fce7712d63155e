// `require` as compilers, mocks and test runners change it.
const fs = require("fs");
const Module = require("module");
const path = require("path");

const short = (file) => path.relative(__dirname, file);
function write(name, text) {
  fs.mkdirSync(path.dirname(name), { recursive: true });
  fs.writeFileSync(name, text);
}
function attempt(action) {
  try {
    console.log(action());
  } catch (error) {
    console.log(error.code, error.message.split("\n")[0], error.requireStack?.map(short));
  }
}

write("words.shout", "hello");
write("words/index.js", "module.exports = 'the folder'");
write("box/index.shout", "inside");
require.extensions[".shout"] = (module, file) =>
  module._compile(`module.exports = "${fs.readFileSync(file, "utf8").toUpperCase()}"`, file);
console.log(require("./words"), require("./words/"), require("./box"));
delete require.extensions[".shout"];

write("hooked.js", "module.exports = ANSWER");
const usual = Module._extensions[".js"];
Module._extensions[".js"] = (module, file) => {
  const { _compile } = module;
  module._compile = (code) => _compile.call(module, code.replace("ANSWER", "42"), file);
  usual(module, file);
};
console.log(require("./hooked"));
Module._extensions[".js"] = usual;

write("user.js", "module.exports = [require('mocked'), require('@alias'), require('os').EOL]");
const { _load, _resolveFilename } = Module;
Module._load = (request, ...rest) => (request === "mocked" ? "mock" : _load(request, ...rest));
Module._resolveFilename = (request, ...rest) =>
  _resolveFilename(request === "@alias" ? "./hooked" : request, ...rest);
require.cache.os = { exports: { EOL: "cached" } };
console.log(require("./user"), require("node:os").EOL);
Object.assign(Module, { _load, _resolveFilename });
delete require.cache.os;

write("far/node_modules/dep/package.json", '{ "exports": { "require": "./lib.js" } }');
write("far/node_modules/dep/lib.js", "module.exports = module.parent === require.main");
write("far/plain.js", "");
attempt(() => require("dep"));
attempt(() => short(require.resolve("dep", { paths: ["nowhere", "far/deeper"] })));
attempt(() => short(require.resolve("./plain", { paths: ["far"] })));
attempt(() => require.resolve("./user", { paths: ["far"] }));
const far = path.resolve("far");
const asker = { id: far, filename: `${far}/noop.js`, paths: Module._nodeModulePaths(far) };
attempt(() => short(Module._resolveFilename("dep", asker)));
module.paths.push(`${far}/node_modules`);
attempt(() => require("dep"));

write("outer.js", "require('./missing')");
attempt(() => require("./outer"));
console.log(module.children.map(({ id }) => short(id)));
console.log(Module._nodeModulePaths("/a/node_modules/b"), require.resolve.paths("fs"));

write("pack.json", '"the file beside it"');
write("pack/index.js", "module.exports = 'the folder above'");
write("pack/lib/up.js", "module.exports = [require('..'), require(`${__dirname}/nowhere/../..`)]");
console.log(require("./pack/lib/up"));

write("egg.js", "require('./hen'); exports.laid = true");
write("hen.js", "require('./egg').laid");
process.on("warning", ({ message }) => console.log(message));
console.log(require("./egg"));

const made = new Module("made", module);
made._compile("exports.where = [__filename, typeof require]", "/virtual/made.js");
console.log(made.exports, made.loaded, Module.wrap("code"));
attempt(() => Module.createRequire("relative.js"));
console.log(["test", "node:test", "node:nothing"].map(Module.isBuiltin));
console.log(process.mainModule === module, module.parent, module.id);
