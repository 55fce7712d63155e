// `require`.

import { codedError, invalidType, unavailable } from "../errors/codes.js";
import { addFile } from "../errors/sources.js";
import { host } from "../host.js";
import { path } from "../node/path.js";
import { fileURLToPath } from "../node/url.js";
import { defineHidden } from "../properties.js";
import { addBuiltin, builtinModules, builtinNamed, isBuiltin, loadBuiltin } from "./builtins.js";
import { requireEsModule } from "./esm.js";
import { commonjsModules, readModule, resolve } from "./registry.js";

/** @typedef {import("./registry.js").Resolved} Resolved */

const WRAPPER = "(function (exports, require, module, __filename, __dirname) {";

/** @type {Module | undefined} */
let main;

export class Module {
  static builtinModules = builtinModules;
  /** @param {unknown} name */
  static isBuiltin = (name) => typeof name === "string" && builtinNamed(name) !== undefined;
  static Module = Module;

  /** @param {any} file A path or a `file:` URL. */
  static createRequire(file) {
    const name = String(file).startsWith("file:") ? fileURLToPath(file) : file;
    return new Module(name.endsWith("/") ? `${name}index.js` : name).require;
  }

  /** @param {string} filename @param {Module} [parent] */
  constructor(filename, parent) {
    this.id = filename;
    this.path = path.dirname(filename);
    /** @type {any} */
    this.exports = {};
    this.filename = filename;
    this.loaded = false;
    /** @type {Module[]} */
    this.children = [];
    this.require = createRequire(this);
    defineHidden(this, { parent, require: this.require });
  }
}
addBuiltin("module", Module);

/** @param {Module} module */
function createRequire(module) {
  /** @param {string} id @returns {any} */
  function require(id) {
    if (typeof id !== "string") throw invalidType("id", "of type string", id);
    return isBuiltin(id) ? loadBuiltin(id) : load(resolve(id, module.filename, "require"), module);
  }
  /** @param {string} id */
  require.resolve = (id) => (isBuiltin(id) ? id : resolve(id, module.filename, "require").path);
  require.cache = commonjsModules;
  return Object.defineProperty(require, "main", { get: () => main, enumerable: true });
}

/** @param {string} filename */
export function createMainModule(filename) {
  main = Object.assign(new Module(filename), { id: "." });
  return main;
}

/**
 * @param {Resolved} resolved
 * @returns {((module: Module) => void) | undefined} What runs it, unless it is an ES module.
 */
export function compile({ path: file, type }) {
  if (file.endsWith(".node")) throw unavailable(`The native addon ${file}`);
  if (file.endsWith(".json")) {
    return (module) => {
      try {
        module.exports = JSON.parse(readModule(file).code);
      } catch (error) {
        throw error instanceof SyntaxError ? new SyntaxError(`${file}: ${error.message}`) : error;
      }
    };
  }
  if (type === "module") return undefined;
  const { code, map } = readModule(file);
  addFile(file, { shift: WRAPPER.length, map });
  return compileText(code, file, type);
}

/**
 * @param {string} code @param {string} file @param {Resolved["type"]} type
 * @returns {((module: Module) => void) | undefined} As for `compile`.
 */
export function compileText(code, file, type) {
  try {
    const body = host.evaluate(`${WRAPPER}${code}\n})`, file, "script");
    return (module) =>
      body.call(module.exports, module.exports, module.require, module, file, module.path);
  } catch (error) {
    // As in Node, a file of no declared type is an ES module if only that makes sense of it.
    if (type === undefined && /\b(import|export|await)\b/.test(code)) return undefined;
    throw error;
  }
}

/** @param {Module} module @param {(module: Module) => void} body */
export function execute(module, body) {
  commonjsModules[module.filename] = module;
  try {
    body(module);
    module.loaded = true;
  } finally {
    if (!module.loaded) delete commonjsModules[module.filename];
  }
  return module.exports;
}

/**
 * @param {Resolved} resolved
 * @param {Module} [parent]
 * @returns {{ exports: any } | undefined} Nothing for an ES module.
 */
export function loadCommonjs(resolved, parent) {
  const cached = commonjsModules[resolved.path];
  if (cached) return cached;
  const body = compile(resolved);
  return body && { exports: execute(new Module(resolved.path, parent), body) };
}

/** @param {Resolved} resolved @param {Module} parent */
function load(resolved, parent) {
  const loaded = loadCommonjs(resolved, parent);
  if (loaded) return loaded.exports;
  const namespace = requireEsModule(resolved.path);
  if (namespace) return "module.exports" in namespace ? namespace["module.exports"] : namespace;
  const message = `${resolved.path} uses top-level await, so require() cannot load it. Use import.`;
  throw codedError(Error, "ERR_REQUIRE_ASYNC_MODULE", message);
}
