// `import`. The engine links and evaluates ES modules itself and asks here for names and text. It
// never forgets a name, so a module that has to be loaded again gets a new version in its name.

import { codedError } from "../errors/codes.js";
import { addFile, importRefusal, pathOf } from "../errors/sources.js";
import { FULFILLED, REJECTED, host } from "../host.js";
import { path } from "../node/path.js";
import { pathToFileURL } from "../node/file_urls.js";
import { isBuiltin, loadBuiltin } from "./builtins.js";
import { loadCommonjs } from "./commonjs.js";
import { DRIVER, driverFileName, driverFileSource } from "./lazy.js";
import { esModules, readModule, resolve } from "./registry.js";

/** The file that a cell counts as, for what it imports. */
export const CELL_PATH = "/workspace/[cell]";
/** The same for any code that is in no file, which `node -e` runs from another folder. */
export const inlineCode = { path: CELL_PATH };
const LINK_KEY = "cellkeep.modules";
const LINK = `globalThis[globalThis.Symbol.for("${LINK_KEY}")]`;

const quoted = JSON.stringify;
let version = 0;

/** @type {Map<string, any>} Namespaces on their way into, or out of, the engine's modules. */
const handed = new Map();

/** @param {string} file */
export function createImportMeta(file) {
  return {
    dirname: path.dirname(file),
    filename: file,
    /** @param {string} specifier */
    resolve(specifier) {
      if (isBuiltin(specifier)) return builtinName(specifier);
      const relative = /^\.{0,2}\//.test(specifier);
      const found = relative
        ? path.resolve(path.dirname(file), specifier)
        : resolve(specifier, file, "import").path;
      return pathToFileURL(found).href;
    },
    url: pathToFileURL(file).href,
  };
}

/** @param {string} name */
function take(name) {
  const namespace = handed.get(name);
  handed.delete(name);
  return namespace;
}

/** What the code added around each module calls. */
const link = {
  take,
  /** @param {string} name @param {object} namespace */
  give: (name, namespace) => handed.set(name, namespace),
  /** @param {string} name @param {object} meta */
  describe: (name, meta) => Object.assign(meta, createImportMeta(pathOf(name))),
  /** @param {string} name */
  evaluated(name) {
    const entry = esModules.get(pathOf(name));
    if (entry?.name === name) entry.evaluated = true;
  },
};
Object.defineProperty(globalThis, Symbol.for(LINK_KEY), { value: link });

/** @param {string} specifier */
const builtinName = (specifier) => `node:${specifier.replace(/^node:/, "")}`;

/** @param {string} file */
function entryOf(file) {
  let entry = esModules.get(file);
  if (!entry) esModules.set(file, (entry = { name: `${file}?v${++version}`, evaluated: false }));
  return entry;
}

/** @param {any} exports What `import` sees of a module that is not an ES module. @param {boolean} all */
function namespaceOf(exports, all) {
  const namespace = Object.create(null, { [Symbol.toStringTag]: { value: "Module" } });
  const list = all ? Object.getOwnPropertyNames : Object.keys;
  const names = Object(exports) === exports && !Array.isArray(exports) ? list(exports) : [];
  for (const name of [...names, "default"].toSorted()) {
    if (all && ["arguments", "caller", "length", "name", "prototype"].includes(name)) continue;
    try {
      namespace[name] = name === "default" ? exports : exports[name];
    } catch {
      // As in Node, a getter that throws gives an export without a value.
      namespace[name] = undefined;
    }
  }
  return namespace;
}

/** @param {string} name A built-in's name, or a path. */
function foreignNamespace(name) {
  if (isBuiltin(name)) return namespaceOf(loadBuiltin(name), true);
  const loaded = loadCommonjs(resolve(name, name, "import"));
  return loaded && namespaceOf(loaded.exports, false);
}

/** @param {string} parent @param {string} specifier @returns {string} The engine's name for it. */
export function normalizeModule(parent, specifier) {
  if (parent.startsWith(DRIVER)) return driverFileName(parent, specifier);
  const refusal = importRefusal(parent);
  if (refusal) throw codedError(TypeError, refusal.code, refusal.message);
  if (isBuiltin(specifier)) return builtinName(specifier);
  const from = parent.startsWith("/") ? pathOf(parent) : inlineCode.path;
  return entryOf(resolve(specifier, from, "import").path).name;
}

/** @param {string} code @param {string} name What goes before a module, to fill its `import.meta`. */
const openingOf = (code, name) =>
  /\bimport\s*\.\s*meta\b/.test(code) ? `${LINK}.describe(${quoted(name)}, import.meta);` : "";

/** @param {string} name @returns {string} */
export function loadModule(name) {
  if (name.startsWith(DRIVER)) return driverFileSource(name);
  const file = pathOf(name);
  const ending = `\n;${LINK}.evaluated(${quoted(name)});`;
  const foreign = foreignNamespace(file);
  if (foreign) {
    handed.set(name, foreign);
    const exports = Object.keys(foreign).map(
      (key, at) => `const _${at} = all[${quoted(key)}]; export { _${at} as ${quoted(key)} };`,
    );
    return `const all = ${LINK}.take(${quoted(name)}); ${exports.join(" ")}${ending}`;
  }
  const { code, map } = readModule(file);
  const opening = openingOf(code, name);
  addFile(file, { shift: opening.length, map });
  return opening + code + ending;
}

/**
 * Starts an ES module. Whatever does not wait has run when this returns.
 * @param {string} file
 * @returns {Promise<unknown>}
 */
export function evaluateEsModule(file) {
  const entry = entryOf(file);
  const name = quoted(entry.name);
  const source = `import * as namespace from ${name}; ${LINK}.give(${name}, namespace);`;
  return host.evaluate(source, `${DRIVER}import`, "module");
}

/**
 * As `evaluateEsModule`, for code that is in no file.
 * @param {string} code @param {string} name @returns {Promise<unknown>}
 */
export const evaluateEsText = (code, name) =>
  host.evaluate(openingOf(code, inlineCode.path) + code, name, "module");

/** @param {string} file @param {(evaluation: Promise<unknown>) => unknown} wait */
function esNamespace(file, wait) {
  const entry = entryOf(file);
  if (!entry.namespace) {
    wait(evaluateEsModule(file));
    entry.namespace = take(entry.name);
  }
  return entry.namespace;
}

/** @param {string} file @returns {any} Its namespace, unless it has to wait for something. */
export function requireEsModule(file) {
  return esNamespace(file, (evaluation) => {
    if (host.promiseState(evaluation) === FULFILLED) return;
    evaluation.catch(() => {});
    if (host.promiseState(evaluation) === REJECTED) throw host.promiseResult(evaluation);
  });
}

/**
 * @param {string} specifier
 * @param {string} parent
 * @param {(evaluation: Promise<unknown>) => unknown} wait
 * @returns {{ namespace: any, live: boolean }}
 */
export function importNamespace(specifier, parent, wait) {
  const name = isBuiltin(specifier) ? specifier : resolve(specifier, parent, "import").path;
  const foreign = esModules.get(name)?.namespace ? undefined : foreignNamespace(name);
  return { namespace: foreign ?? esNamespace(name, wait), live: !foreign };
}
