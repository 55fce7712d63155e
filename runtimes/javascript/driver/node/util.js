// `util`.

import { brandOf } from "../engine.js";
import {
  codedError,
  expectFunction,
  expectObject,
  expectType,
  invalidType,
  invalidValue,
} from "../errors/codes.js";
import { host } from "../host.js";
import { format, formatWithOptions } from "../inspect/format.js";
import { inspect } from "../inspect/inspect.js";
import { colors, paint, stripColors } from "../inspect/primitives.js";
import { defineLazy, lazyFunctions, loadDriverFile } from "../modules/lazy.js";
import { defineHidden } from "../properties.js";
import { TextDecoder, TextEncoder } from "../web/encoding.js";
import { isCryptoKey, isKeyObject } from "./crypto/key_records.js";
import { isDeepEqual } from "./equality.js";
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
  isCryptoKey,
  isKeyObject,
  isGeneratorFunction: branded("GeneratorFunction", "AsyncGeneratorFunction"),
  isGeneratorObject: branded("Generator", "AsyncGenerator"),
  isMapIterator: branded("Map Iterator"),
  isSetIterator: branded("Set Iterator"),
  isExternal: () => false,
  /** @param {any} value */
  isModuleNamespaceObject: (value) =>
    value?.[Symbol.toStringTag] === "Module" && !Object.getPrototypeOf(value),
  isNativeError: branded("Error"),
  /** @param {any} value */
  isProxy: (value) => Object(value) === value && host.proxyTarget(value) !== undefined,
  /** @param {unknown} value */
  isTypedArray: (value) => ArrayBuffer.isView(value) && brandOf(value) !== "DataView",
};

/** @param {any} original */
function promisify(original) {
  expectFunction(original, "original");
  /** @param {Function} made Promisifying it again changes nothing. */
  const marked = (made) =>
    Object.defineProperty(made, promisify.custom, { value: made, configurable: true });
  if (original[promisify.custom]) {
    expectFunction(original[promisify.custom], "util.promisify.custom");
    return marked(original[promisify.custom]);
  }
  /** @this {unknown} @param {unknown[]} args */
  function promisified(...args) {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (/** @type {unknown} */ error, /** @type {unknown} */ value) =>
        error ? reject(error) : resolve(value),
      );
    });
  }
  Object.setPrototypeOf(promisified, Object.getPrototypeOf(original));
  return Object.defineProperties(marked(promisified), Object.getOwnPropertyDescriptors(original));
}
promisify.custom = Symbol.for("nodejs.util.promisify.custom");

/** @param {unknown} reason A callback could not tell it from success. */
function falsyRejection(reason) {
  const message = "Promise was rejected with falsy value";
  return Object.assign(codedError(Error, "ERR_FALSY_VALUE_REJECTION", message), { reason });
}

/** @param {(...args: any[]) => Promise<unknown>} original */
function callbackify(original) {
  expectFunction(original, "original");
  /** @this {unknown} @param {any[]} args */
  function callbackified(...args) {
    expectFunction(args.at(-1), "last argument");
    const callback = args.pop().bind(this);
    original.apply(this, args).then(
      (value) => process.nextTick(callback, null, value),
      (error) => process.nextTick(callback, error || falsyRejection(error)),
    );
  }
  return Object.defineProperties(callbackified, {
    ...Object.getOwnPropertyDescriptors(original),
    length: { value: original.length + 1 },
    name: { value: `${original.name}Callbackified` },
  });
}

/** @type {Set<string>} Each code is warned of once, whichever function has it. */
const warnedCodes = new Set();

/** @param {Function} original @param {string} message @param {string} [code] */
export function deprecate(original, message, code) {
  if (code !== undefined) expectType(code, "code", "string");
  let warned = false;
  /** @this {unknown} @param {unknown[]} args @returns {unknown} */
  function deprecated(...args) {
    if (!warned && !(code && warnedCodes.has(code)))
      process.emitWarning(message, "DeprecationWarning", code);
    warned = true;
    if (code) warnedCodes.add(code);
    return new.target
      ? Reflect.construct(original, args, new.target)
      : Reflect.apply(original, this, args);
  }
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.setPrototypeOf(deprecated, original);
}

/** @param {string} section @param {(log: Function) => void} [onFirstUse] */
function debuglog(section, onFirstUse) {
  const name = section.toUpperCase();
  const patterns = (process.env.NODE_DEBUG ?? "").replace(/[^\w,*]/g, "\\$&").replaceAll("*", ".*");
  const enabled =
    patterns !== "" && new RegExp(`^(${patterns.replaceAll(",", "|")})$`, "i").test(name);
  /** @param {unknown[]} values */
  function log(...values) {
    const notify = onFirstUse;
    onFirstUse = undefined;
    if (typeof notify === "function") notify(log);
    if (enabled) process.stderr.write(`${name} ${process.pid}: ${format(...values)}\n`);
  }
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
  /** @param {object} options @param {unknown[]} values */
  formatWithOptions(options, ...values) {
    if (!Array.isArray(options)) expectObject(options, "inspectOptions");
    return formatWithOptions(options, ...values);
  },
  /** @param {Function} child @param {Function} parent */
  inherits(child, parent) {
    if (child === undefined || child === null) throw invalidType("ctor", "of type function", child);
    if (parent === undefined || parent === null)
      throw invalidType("superCtor", "of type function", parent);
    if (parent.prototype === undefined)
      throw invalidType("superCtor.prototype", "of type object", undefined);
    defineHidden(child, { super_: parent });
    Object.setPrototypeOf(child.prototype, parent.prototype);
  },
  inspect,
  isArray: Array.isArray,
  /** @param {unknown} left @param {unknown} right */
  isDeepStrictEqual: (left, right) => isDeepEqual(left, right, true),
  ...lazyFunctions("node/parse_args.js", "parseArgs"),
  ...lazyFunctions("node/parse_env.js", "parseEnv"),
  ...lazyFunctions(
    "node/util_rare.js",
    `_errnoException _exceptionWithHostPort _extend aborted getSystemErrorMap getSystemErrorName
    isBoolean isBuffer isDate isError isFunction isNull isNullOrUndefined isNumber isObject
    isPrimitive isRegExp isString isSymbol isUndefined log transferableAbortController
    transferableAbortSignal`,
  ),
  promisify,
  /** @param {string} text */
  stripVTControlCharacters(text) {
    expectType(text, "str", "string");
    return stripColors(text);
  },
  /** @param {string | string[]} styles @param {string} text @param {{ validateStream?: boolean }} [options] */
  styleText(styles, text, { validateStream = true } = {}) {
    expectType(text, "text", "string");
    const names = [styles].flat();
    const unknown = names.find((name) => !Object.hasOwn(colors, name));
    if (unknown) throw invalidValue("format", unknown);
    // The output is never a terminal.
    return validateStream ? text : names.reduceRight(paint, text);
  },
  /** @param {unknown} text */
  toUSVString: (text) => `${text}`.toWellFormed(),
  types,
};

defineLazy(util, {
  MIMEParams: () => loadDriverFile("node/mime.js").MIMEParams,
  MIMEType: () => loadDriverFile("node/mime.js").MIMEType,
});
