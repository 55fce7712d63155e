// Loads the packages that pins.toml fetches, which are Node's own modules published for browsers.

import { host } from "../host.js";

const ROOT = "/usr/local/lib/node_modules";

// A cell may declare its own `Promise` or `Buffer`, which must not reach these packages.
const BUILT_INS = Object.getOwnPropertyNames(globalThis).filter((name) => /^[A-Z][a-z]/.test(name));

/** @type {Map<string, { exports: any }>} */
const loaded = new Map();

/** @param {string} file */
function read(file) {
  const fd = host.borrow(file, 0);
  const bytes = host.read(fd, JSON.parse(host.fstat(fd)).size, 0);
  host.close(fd);
  return host.decode(bytes, "utf-8", true);
}

/**
 * @param {string} entry A file, relative to the folder of packages.
 * @param {Record<string, unknown>} [modules] What it gets when it requires a name.
 * @param {Record<string, unknown>} [globals] The globals of Node's that it uses.
 * @returns {any}
 */
export function loadVendored(entry, modules = {}, globals = {}) {
  const scope = {
    ...Object.fromEntries(BUILT_INS.map((name) => [name, Reflect.get(globalThis, name)])),
    ...globals,
  };
  /** @param {string} request @param {string} folder */
  function load(request, folder) {
    if (!request.startsWith(".")) return modules[request];
    const file = JSON.parse(host.resolve(request, folder, "require")).path;
    let module = loaded.get(file);
    if (!module) {
      loaded.set(file, (module = { exports: {} }));
      const source = `(({ ${Object.keys(scope)} }) => function (module, exports, require) {${read(file)}\n})`;
      /** @param {string} inner */
      const require = (inner) => load(inner, file.slice(0, file.lastIndexOf("/")));
      host.evaluate(source, file, "script")(scope)(module, module.exports, require);
    }
    return module.exports;
  }
  return load(`./${entry}`, ROOT);
}
