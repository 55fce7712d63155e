// Loads the packages that pins.toml fetches, most of them Node's own modules published for browsers.

import { host } from "../host.js";
import { originalGlobals, readLibraryFile } from "./lazy.js";

const ROOT = "/usr/local/lib/node_modules";

/** @type {Map<string, { exports: any }>} */
const loaded = new Map();

/**
 * @param {string} entry A file, relative to the folder of packages.
 * @param {Record<string, unknown>} [modules] What it gets when it requires a name.
 * @param {Record<string, unknown>} [globals] Globals to give it in place of the usual ones.
 * @returns {any}
 */
export function loadVendored(entry, modules = {}, globals = {}) {
  // A cell may declare its own `Promise` or `process`, which must not reach these packages.
  const scope = { ...originalGlobals(), ...globals };
  /** @type {typeof loaded} Kept apart, so that a load that is cut short leaves nothing half done. */
  const started = new Map();
  /** @param {string} request @param {string} folder */
  function load(request, folder) {
    if (!request.startsWith(".")) return modules[request];
    const file = JSON.parse(host.resolve(request, folder, "require")).path;
    let module = loaded.get(file) ?? started.get(file);
    if (!module) {
      started.set(file, (module = { exports: {} }));
      const source = `(({ ${Object.keys(scope)} }) => function (module, exports, require) {${readLibraryFile(file)}\n})`;
      /** @param {string} inner */
      const require = (inner) => load(inner, file.slice(0, file.lastIndexOf("/")));
      host.evaluate(source, file, "script")(scope)(module, module.exports, require);
    }
    return module.exports;
  }
  const exports = load(`./${entry}`, ROOT);
  for (const [file, module] of started) loaded.set(file, module);
  return exports;
}
