// `require` and `Module`. Each step of a load goes through the property that Node has for it, since
// test runners, compilers and mocks replace those.

import { codedError, expectType, invalidValue, unavailable } from "../errors/codes.js";
import { addFile } from "../errors/sources.js";
import { host } from "../host.js";
import { path } from "../node/path.js";
import { process } from "../node/process.js";
import { fileURLToPath } from "../node/file_urls.js";
import { defineHidden } from "../properties.js";
import { addBuiltin, builtinModules, builtinNamed, isBuiltin, loadBuiltin } from "./builtins.js";
import { stopWatching, watchForEarlyReads } from "./cycles.js";
import { requireEsModule } from "./esm.js";
import * as lookup from "./lookup.js";
import { commonjs, globalFolders, readModule, readSource } from "./registry.js";
import { typeOfFile, withoutPreamble } from "./registry.js";

/** @typedef {import("./registry.js").Resolved} Resolved */

/** @type {WeakMap<object, string>} A module's text as it was read, until it is compiled. */
const sources = new WeakMap();
/** @type {WeakSet<object>} Modules that are to be left unloaded if they prove to be ES modules. */
const onlyCommonjs = new WeakSet();
/** @type {WeakSet<object>} Modules whose file proved to be an ES module. */
const esFiles = new WeakSet();

/** @this {any} @param {string} [id] @param {any} [parent] */
function construct(id = "", parent) {
  Object.assign(this, { id, path: path.dirname(id), exports: {}, filename: null, loaded: false });
  this.children = [];
  defineHidden(this, { parent });
  parent?.children?.push(this);
}

/** @type {any} */
export const Module = Object.defineProperty(construct, "name", { value: "Module" });

/** @param {any} module @param {string} filename */
const place = (module, filename) =>
  Object.assign(module, { filename, paths: Module._nodeModulePaths(path.dirname(filename)) });

/** A module for code that is not loaded from its file. @param {string} filename */
export const moduleAt = (filename) => place(new Module(filename, null), filename);

/** @param {string} filename */
export const createMainModule = (filename) =>
  (process.mainModule = Object.assign(moduleAt(filename), { id: "." }));

/** @param {any} module */
export function requireFor(module) {
  /** @param {string} id @returns {any} */
  const require = (id) => module.require(id);
  /** @param {string} request @param {object} [options] */
  function resolve(request, options) {
    expectType(request, "request", "string");
    return Module._resolveFilename(request, module, false, options);
  }
  /** @param {string} request */
  resolve.paths = (request) => {
    expectType(request, "request", "string");
    return Module._resolveLookupPaths(request, module);
  };
  const { _extensions: extensions, _cache: cache } = Module;
  return Object.assign(require, { resolve, main: process.mainModule, extensions, cache });
}

/**
 * @param {string} code @param {string} file @param {Resolved["type"]} type
 * @returns {Function | undefined} What runs it, unless it is an ES module.
 */
export function compileText(code, file, type) {
  try {
    return host.evaluate(Module.wrap(code), file, "script");
  } catch (error) {
    // As in Node, a file of no declared type is an ES module if only that makes sense of it.
    if (type === undefined && /\b(import|export|await)\b/.test(code)) return undefined;
    throw error;
  }
}

/** @param {string} file */
function exportsOfEsModule(file) {
  const namespace = requireEsModule(file);
  if (namespace) return "module.exports" in namespace ? namespace["module.exports"] : namespace;
  const message = `${file} uses top-level await, so require() cannot load it. Use import.`;
  throw codedError(Error, "ERR_REQUIRE_ASYNC_MODULE", message);
}

/** @param {any} module @param {string} content @param {string} file @returns {Function | undefined} */
function bodyOf(module, content, file) {
  // Text that a hook has made is CommonJS, whatever the file holds.
  const isAsRead = sources.get(module) === content;
  sources.delete(module);
  // `require` does not ask package.json about a file with no extension, such as `yargs/yargs`.
  const declared = isAsRead && path.extname(file) ? typeOfFile(file) : undefined;
  const type = isAsRead ? declared : "commonjs";
  if (type === "module") return undefined;
  const { code, map } = isAsRead
    ? readModule(file, content)
    : { code: withoutPreamble(content), map: undefined };
  addFile(file, { shift: Module.wrapper[0].length, map });
  return compileText(code, file, type);
}

/** @param {string} file The longest of its extensions that has a loader. */
function extensionOf(file) {
  const name = path.basename(file);
  for (let at = name.indexOf(".", 1); at > 0; at = name.indexOf(".", at + 1))
    if (Module._extensions[name.slice(at)]) return name.slice(at);
  return ".js";
}

/** @type {ThisType<any> & object} */
const methods = {
  /** @param {string} filename */
  load(filename) {
    place(this, filename);
    Module._extensions[extensionOf(filename)](this, filename);
    this.loaded = true;
  },

  /** @param {string} id */
  require(id) {
    expectType(id, "id", "string");
    if (id === "") throw invalidValue("id", id, "must be a non-empty string");
    return Module._load(id, this, false);
  },

  /** @param {string} content @param {string} [filename] */
  _compile(content, filename = "") {
    const body = bodyOf(this, content, filename);
    const { exports } = this;
    if (body)
      return body.call(exports, exports, requireFor(this), this, filename, path.dirname(filename));
    esFiles.add(this);
    if (!onlyCommonjs.has(this)) this.exports = exportsOfEsModule(filename);
    return undefined;
  },
};
Object.assign(Module.prototype, methods);

/** @type {typeof lookup.extensions} */
const loaders = {
  ".js"(module, filename) {
    const content = readSource(filename);
    sources.set(module, content);
    module._compile(content, filename);
  },
  ".json"(module, filename) {
    const text = readSource(filename).replace(/^\uFEFF/, "");
    try {
      module.exports = JSON.parse(text);
    } catch (error) {
      throw error instanceof SyntaxError ? new SyntaxError(`${filename}: ${error.message}`) : error;
    }
  },
  ".node"(_module, filename) {
    throw unavailable(`The native addon ${filename}`);
  },
};

/** @param {any} module @param {string} filename @returns {boolean} Whether it was loaded. */
function loadIntoCache(module, filename) {
  let isLoaded = false;
  commonjs.cache[filename] = module;
  try {
    module.load(filename);
    isLoaded = !(esFiles.has(module) && onlyCommonjs.has(module));
  } finally {
    stopWatching(module);
    if (!isLoaded) {
      delete commonjs.cache[filename];
      const at = module.parent?.children?.indexOf(module) ?? -1;
      if (at >= 0) module.parent.children.splice(at, 1);
    }
  }
  return isLoaded;
}

/**
 * For `import`.
 * @param {Resolved} resolved
 * @returns {{ exports: any } | undefined} Nothing for an ES module.
 */
export function loadCommonjs({ path: file, type }) {
  if (type === "module") return undefined;
  const cached = commonjs.cache[file];
  if (cached) return esFiles.has(cached) ? undefined : cached;
  const module = new Module(file);
  onlyCommonjs.add(module);
  return loadIntoCache(module, file) ? module : undefined;
}

/** @param {string} file @returns {boolean} False for an ES module, which it does not run. */
export function loadMain(file) {
  if (typeOfFile(file) === "module") return false;
  const module = createMainModule(file);
  onlyCommonjs.add(module);
  if (loadIntoCache(module, file)) return true;
  delete process.mainModule;
  return false;
}

/** @param {string} request @param {any} [parent] @param {boolean} [isMain] */
function load(request, parent, isMain) {
  if (request.startsWith("node:")) return loadBuiltin(request);
  const filename = Module._resolveFilename(request, parent, isMain);
  const cached = commonjs.cache[filename];
  if (cached) {
    if (parent?.children?.includes(cached) === false) parent.children.push(cached);
    if (cached.loaded === false) watchForEarlyReads(cached);
    return cached.exports;
  }
  if (isBuiltin(filename)) return loadBuiltin(filename);
  const module = isMain ? createMainModule(filename) : new Module(filename, parent);
  loadIntoCache(module, filename);
  return module.exports;
}

/** @param {any} file A path or a `file:` URL. */
function createRequire(file) {
  const name = String(file).startsWith("file:") ? fileURLToPath(file) : file;
  if (typeof name !== "string" || !name.startsWith("/")) {
    const reason = "must be a file URL object, file URL string, or absolute path string";
    throw invalidValue("filename", file, reason);
  }
  return requireFor(moduleAt(name.endsWith("/") ? `${name}noop.js` : name));
}

Object.assign(Module, {
  Module,
  _debug() {},
  _extensions: Object.assign(lookup.extensions, loaders),
  _findPath: lookup.findPath,
  _initPaths: lookup.readNodePath,
  _load: load,
  _nodeModulePaths: lookup.nodeModulePaths,
  _pathCache: Object.create(null),
  /** @param {string[]} [requests] */
  _preloadModules(requests = []) {
    for (const request of requests) moduleAt(path.resolve("[preload]")).require(request);
  },
  _resolveFilename: lookup.resolveFilename,
  /** @param {string} request @param {unknown} parent */
  _resolveLookupPaths: (request, parent) =>
    builtinNamed(request) ? null : lookup.lookupPaths(request, parent),
  builtinModules,
  createRequire,
  // As in Node while source maps are not enabled.
  findSourceMap: () => undefined,
  globalPaths: globalFolders,
  /** @param {unknown} name */
  isBuiltin: (name) => typeof name === "string" && builtinNamed(name) !== undefined,
});
defineHidden(Module, {
  /** @param {string} name @returns {number} 0 for a file, 1 for a folder, or ENOENT's number. */
  _stat: (name) => ({ file: 0, directory: 1 })[lookup.kindAt(name) ?? ""] ?? -2,
  /** @param {string} code */
  wrap: (code) => Module.wrapper[0] + code + Module.wrapper[1],
  wrapper: ["(function (exports, require, module, __filename, __dirname) { ", "\n});"],
});
Object.defineProperty(Module, "_cache", {
  get: () => commonjs.cache,
  set(cache) {
    commonjs.cache = cache;
  },
  enumerable: true,
  configurable: true,
});
addBuiltin("module", Module);
