// `util`.

import { brandOf } from "../engine.js";
import { codedError, expectFunction, invalidValue } from "../errors/codes.js";
import { host } from "../host.js";
import { format, formatWithOptions } from "../inspect/format.js";
import { inspect } from "../inspect/inspect.js";
import { colors, paint, stripColors } from "../inspect/primitives.js";
import { defineHidden } from "../properties.js";
import { TextDecoder, TextEncoder } from "../web/encoding.js";
import { isDeepEqual } from "./equality.js";
import { parseArgs } from "./parse_args.js";
import { process } from "./process.js";

const SAME_NAME =
  `ArrayBuffer BigInt64Array BigUint64Array DataView Date Float32Array Float64Array Int16Array
  Int32Array Int8Array Map Promise RegExp Set SharedArrayBuffer Uint16Array Uint32Array Uint8Array
  Uint8ClampedArray WeakMap WeakSet`.split(/\s+/);
const BOXES = ["BigInt", "Boolean", "Number", "String", "Symbol"];

/** @param {string[]} brands */
const branded =
  (...brands) =>
  (/** @type {unknown} */ value) =>
    brands.includes(brandOf(value));

const types = {
  ...Object.fromEntries(SAME_NAME.map((brand) => [`is${brand}`, branded(brand)])),
  ...Object.fromEntries(BOXES.map((brand) => [`is${brand}Object`, branded(brand)])),
  isAnyArrayBuffer: branded("ArrayBuffer", "SharedArrayBuffer"),
  isArgumentsObject: branded("Arguments"),
  isArrayBufferView: ArrayBuffer.isView,
  isAsyncFunction: branded("AsyncFunction", "AsyncGeneratorFunction"),
  isBoxedPrimitive: branded(...BOXES),
  isGeneratorFunction: branded("GeneratorFunction", "AsyncGeneratorFunction"),
  isGeneratorObject: branded("Generator", "AsyncGenerator"),
  isMapIterator: branded("Map Iterator"),
  isSetIterator: branded("Set Iterator"),
  isNativeError: branded("Error"),
  /** @param {any} value */
  isProxy: (value) => Object(value) === value && host.proxyTarget(value) !== undefined,
  /** @param {unknown} value */
  isTypedArray: (value) => ArrayBuffer.isView(value) && brandOf(value) !== "DataView",
};

/** @param {any} original */
function promisify(original) {
  expectFunction(original, "original");
  if (original[promisify.custom]) return original[promisify.custom];
  /** @this {unknown} @param {unknown[]} args */
  function promisified(...args) {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (/** @type {unknown} */ error, /** @type {unknown} */ value) =>
        error ? reject(error) : resolve(value),
      );
    });
  }
  return Object.defineProperty(promisified, "name", { value: original.name });
}
promisify.custom = Symbol.for("nodejs.util.promisify.custom");

/** @param {(...args: any[]) => Promise<unknown>} original */
function callbackify(original) {
  expectFunction(original, "original");
  return /** @this {unknown} */ function (/** @type {any[]} */ ...args) {
    const callback = args.pop();
    expectFunction(callback, "last argument");
    original.apply(this, args).then(
      (value) => process.nextTick(callback, null, value),
      (error) =>
        process.nextTick(
          callback,
          error ||
            codedError(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value"),
        ),
    );
  };
}

/** @param {Function} original @param {string} message */
function deprecate(original, message) {
  let warned = false;
  return /** @this {unknown} */ function (/** @type {unknown[]} */ ...args) {
    if (!warned) process.emitWarning(message, "DeprecationWarning");
    warned = true;
    return new.target ? Reflect.construct(original, args) : Reflect.apply(original, this, args);
  };
}

/** @param {string} section */
function debuglog(section) {
  const name = section.toUpperCase();
  const enabled = (process.env.NODE_DEBUG ?? "").toUpperCase().split(",").includes(name);
  /** @param {unknown[]} values */
  const log = (...values) =>
    void (enabled && process.stderr.write(`${name} ${process.pid}: ${format(...values)}\n`));
  return Object.assign(log, { enabled });
}

export const util = {
  TextDecoder,
  TextEncoder,
  callbackify,
  debug: debuglog,
  debuglog,
  deprecate,
  format,
  formatWithOptions,
  /** @param {Function} child @param {Function} parent */
  inherits(child, parent) {
    defineHidden(child, { super_: parent });
    Object.setPrototypeOf(child.prototype, parent.prototype);
  },
  inspect,
  isArray: Array.isArray,
  /** @param {unknown} left @param {unknown} right */
  isDeepStrictEqual: (left, right) => isDeepEqual(left, right, true),
  parseArgs,
  promisify,
  stripVTControlCharacters: stripColors,
  /** @param {string | string[]} styles @param {string} text @param {{ validateStream?: boolean }} [options] */
  styleText(styles, text, { validateStream = true } = {}) {
    const names = [styles].flat();
    const unknown = names.find((name) => !Object.hasOwn(colors, name));
    if (unknown) throw invalidValue("format", unknown);
    // The output is never a terminal.
    return validateStream ? text : names.reduceRight(paint, text);
  },
  /** @param {unknown} text */
  toUSVString: (text) => String(text).toWellFormed(),
  types,
};
