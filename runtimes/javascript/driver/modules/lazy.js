// Loads files of the driver on first use, so that they are in neither the image nor the checkpoints
// of a session that never needs them. Such a file is an ordinary ES module, without top-level
// `await`, that no file of the image imports. It must import `process`, `Buffer` and Node's other
// globals, since a cell may have declared its own.

import { FULFILLED, host } from "../host.js";
import { changeable } from "../properties.js";

export const DRIVER = "/usr/local/lib/cellkeep/";

/** What each file gets in place of the global of that name. The driver declares none of them. */
const LANGUAGE =
  `AggregateError, Array, ArrayBuffer, BigInt, BigInt64Array, BigUint64Array, Boolean,
  DataView, Date, Error, EvalError, FinalizationRegistry, Float32Array, Float64Array, Function,
  Int16Array, Int32Array, Int8Array, JSON, Map, Math, Number, Object, Promise, Proxy, RangeError,
  ReferenceError, Reflect, RegExp, Set, SharedArrayBuffer, String, Symbol, SyntaxError, TypeError,
  URIError, Uint16Array, Uint32Array, Uint8Array, Uint8ClampedArray, WeakMap, WeakRef, WeakSet,
  decodeURIComponent, encodeURIComponent, parseFloat, parseInt`.replaceAll("\n", "");
const OPENING =
  `import { originalGlobals as $globals } from "${DRIVER}modules/lazy.js"; ` +
  `const { ${LANGUAGE} } = $globals(); `;

/** @type {Record<string, any> | undefined} */
let remembered;
/** @type {Map<string, any>} Each loaded file's exports. */
const namespaces = new Map();
/** @type {Map<string, number>} How many times the loading of a file has been cut short. */
const failures = new Map();
/** @type {string[]} The files of the loads that are under way. */
const unfinished = [];
/** @type {(() => void)[]} */
const resets = [];
/** @type {(() => void)[]} */
const lastSteps = [];

/** @returns {Record<string, any>} The globals as they were before any cell, except the lazy ones. */
export function originalGlobals() {
  if (remembered) return remembered;
  const described = Object.entries(Object.getOwnPropertyDescriptors(globalThis));
  const plain = described.filter(([name, { writable }]) => writable && name !== "eval");
  return Object.fromEntries(plain.map(([name, { value }]) => [name, value]));
}

export function rememberGlobals() {
  remembered = originalGlobals();
}

/** @param {string} file */
export function readLibraryFile(file) {
  const fd = host.borrow(file, 0);
  const bytes = host.read(fd, JSON.parse(host.fstat(fd)).size, 0);
  host.close(fd);
  return host.decode(bytes, "utf-8", true);
}

/**
 * The engine's name for what a file of the driver imports. The engine never forgets that a module
 * failed, so a file whose loading was cut short gets a new name.
 * @param {string} parent @param {string} specifier
 */
export function driverFileName(parent, specifier) {
  let file = specifier;
  if (specifier.startsWith(".")) {
    const parts = parent.split("/").slice(0, -1);
    for (const part of specifier.split("/")) {
      if (part === "..") parts.pop();
      else if (part !== ".") parts.push(part);
    }
    file = parts.join("/");
  }
  return failures.has(file) ? `${file}?v${failures.get(file)}` : file;
}

/** @param {string} name One that `driverFileName` gave, and that the engine does not have yet. */
export function driverFileSource(name) {
  const [file] = name.split("?");
  unfinished.push(file);
  return OPENING + readLibraryFile(file);
}

/** @param {number} start The place in `unfinished` of the first file to give up. */
function abandonFrom(start) {
  for (const file of unfinished.slice(start)) failures.set(file, (failures.get(file) ?? 0) + 1);
  unfinished.length = start;
}

/** @type {any} */
let delivered;

/** How a load hands over its result. @param {object} namespace */
export function deliver(namespace) {
  delivered = namespace;
}

/**
 * Call it only once the driver has started, never from the top level of a file of the image.
 * @param {string} file Relative to the driver's folder, such as `node/tty.js`.
 * @returns {any} Its exports.
 */
export function loadDriverFile(file) {
  if (namespaces.has(file)) return namespaces.get(file);
  const start = unfinished.length;
  try {
    const source = `import * as all from "./${file}"; import { deliver } from "./modules/lazy.js"; deliver(all);`;
    const evaluation = host.evaluate(source, `${DRIVER}import`, "module");
    if (host.promiseState(evaluation) !== FULFILLED) {
      evaluation.catch(() => {});
      throw host.promiseResult(evaluation);
    }
  } catch (error) {
    abandonFrom(start);
    throw error;
  }
  unfinished.length = start;
  namespaces.set(file, delivered);
  return delivered;
}

/**
 * Adds properties whose values are made when they are first read.
 * @template {object} T
 * @param {T} target
 * @param {Record<string, () => unknown>} makers
 * @param {{ enumerable?: boolean }} [options]
 */
export function defineLazy(target, makers, { enumerable = true } = {}) {
  for (const [key, make] of Object.entries(makers)) {
    /** @param {object} holder @param {unknown} value */
    const settle = (holder, value) =>
      Reflect.defineProperty(holder, key, changeable(value, enumerable));
    function get() {
      const value = make();
      // A package may have copied the accessor, and put something else in its place.
      if (Object.getOwnPropertyDescriptor(target, key)?.get === get) settle(target, value);
      return value;
    }
    /** @this {object | undefined} @param {unknown} value */
    function set(value) {
      settle(this ?? target, value);
    }
    Object.defineProperty(target, key, { get, set, enumerable, configurable: true });
  }
  return target;
}

/**
 * Functions that load `file` when they are called, and call its exports of the same names.
 * @param {string} file
 * @param {string} names Separated by white space.
 * @returns {Record<string, (...args: any[]) => any>}
 */
export function lazyFunctions(file, names) {
  /** @param {string} name */
  const forward = (name) => ({
    [name]: (/** @type {unknown[]} */ ...args) => loadDriverFile(file)[name](...args),
  });
  return Object.assign({}, ...names.split(/\s+/).map(forward));
}

/**
 * Has `reset` run after every cell, however that ended. It must call none of the user's code.
 * @param {() => void} reset
 */
export function afterEachCell(reset) {
  resets.push(reset);
}

/**
 * Has `step` run when a cell's own code has ended or thrown, while it can still call services. A
 * cell that is stopped or exits skips it. It must call none of the user's code.
 * @param {() => void} step
 */
export function beforeCellEnds(step) {
  lastSteps.push(step);
}

export function runLastSteps() {
  for (const step of lastSteps) step();
}

export function resetLazyFiles() {
  // An interrupt passes every `catch`.
  if (unfinished.length > 0) abandonFrom(0);
  for (const reset of resets) reset();
}
