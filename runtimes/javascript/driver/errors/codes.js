// Errors as Node's modules throw them, with a `code` that programs test.

import { inspect } from "../inspect/inspect.js";
import { defineHidden } from "../properties.js";
import { coded } from "./stack.js";

/** @this {Error & { code: string }} */
function toString() {
  return `${this.name} [${this.code}]: ${this.message}`;
}

/** @param {ErrorConstructor} Kind @param {string} code @param {string} message */
export function codedError(Kind, code, message) {
  const error = Object.assign(new Kind(message), { code });
  if (code.startsWith("ERR_")) coded.add(defineHidden(error, { toString }));
  return error;
}

/** @param {any} value */
export function received(value) {
  if (value === null || value === undefined) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") {
    const name = value.constructor?.name;
    return name ? `an instance of ${name}` : inspect(value, { depth: -1 });
  }
  const long = typeof value === "string" && value.length > 28;
  return `type ${typeof value} (${inspect(long ? `${value.slice(0, 25)}...` : value)})`;
}

/** @param {string} name */
const kindOf = (name) => (name.includes(".") ? "property" : "argument");

/** @param {string} name @param {string} expected @param {unknown} value */
export function invalidType(name, expected, value) {
  const subject = name.endsWith(" argument") ? name : `"${name}" ${kindOf(name)}`;
  const message = `The ${subject} must be ${expected}. Received ${received(value)}`;
  return codedError(TypeError, "ERR_INVALID_ARG_TYPE", message);
}

/** @param {string} name @param {unknown} value @param {string} [reason] @param {ErrorConstructor} [Kind] */
export function invalidValue(name, value, reason = "is invalid", Kind = TypeError) {
  const shown = inspect(value).replace(/(?<=^.{128}).+/s, "...");
  const message = `The ${kindOf(name)} '${name}' ${reason}. Received ${shown}`;
  return codedError(Kind, "ERR_INVALID_ARG_VALUE", message);
}

/** @param {string} name @param {string} range @param {any} value */
export function outOfRange(name, range, value) {
  const isLong =
    (Number.isInteger(value) || typeof value === "bigint") && Math.abs(Number(value)) > 2 ** 32;
  const shown = inspect(value, { numericSeparator: isLong });
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${shown}`;
  return codedError(RangeError, "ERR_OUT_OF_RANGE", message);
}

export const illegalConstructor = () =>
  codedError(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");

/** @param {unknown} [cause] */
export function abortError(cause) {
  const error = new Error("The operation was aborted", { cause });
  return Object.assign(error, { code: "ABORT_ERR", name: "AbortError" });
}

/** @param {unknown} value @param {string} name */
export function expectFunction(value, name) {
  if (typeof value !== "function") throw invalidType(name, "of type function", value);
}

/** @param {unknown} value @param {string} name @param {"string" | "number" | "boolean"} type */
export function expectType(value, name, type) {
  if (typeof value !== type) throw invalidType(name, `of type ${type}`, value);
}

/** @param {unknown} value @param {string} name */
export function expectObject(value, name) {
  if (typeof value !== "object" || value === null || Array.isArray(value))
    throw invalidType(name, "of type object", value);
}

/** @param {unknown} signal May be left out. @param {string} name */
export function expectSignal(signal, name) {
  if (signal !== undefined && (typeof signal !== "object" || !signal || !("aborted" in signal)))
    throw invalidType(name, "an instance of AbortSignal", signal);
}

/** @param {any} value @param {string} name */
export function expectNotNegative(value, name) {
  expectType(value, name, "number");
  if (!(value >= 0)) throw outOfRange(name, ">= 0", value);
}

/** @param {number} given How many there were. @param {string[]} names Those that are needed. */
export function expectArguments(given, ...names) {
  if (given >= names.length) return;
  const subject = `"${names.join('" and "')}" argument${names.length > 1 ? "s" : ""}`;
  throw codedError(TypeError, "ERR_MISSING_ARGS", `The ${subject} must be specified`);
}

/** @param {string} [name] */
export function outOfBounds(name) {
  const message = name
    ? `"${name}" is outside of buffer bounds`
    : "Attempt to access memory outside buffer bounds";
  return codedError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", message);
}

/** @param {any} value @param {string} name @param {number} min @param {number} max */
export function expectInteger(value, name, min, max) {
  if (typeof value !== "number") throw invalidType(name, "of type number", value);
  if (!Number.isInteger(value)) throw outOfRange(name, "an integer", value);
  if (value < min || value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
  return value;
}

/** @param {string} what @param {string} [why] */
export function unavailable(what, why) {
  const message = `${what} is not available in this sandbox${why ? `: ${why}` : ""}`;
  return codedError(Error, "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", message);
}

/**
 * Stands in for a function or a class of Node's, so that using it fails by name.
 * @param {string} name
 * @param {string | (() => string)} [why]
 */
export function unavailableFunction(name, why) {
  function absent() {
    throw unavailable(name, typeof why === "function" ? why() : why);
  }
  return Object.defineProperty(absent, "name", { value: name.slice(name.lastIndexOf(".") + 1) });
}

/**
 * A stand-in for each of several functions or classes, by its name.
 * @param {string} owner The module or the class that has them.
 * @param {string} names Separated by white space.
 * @param {string | (() => string)} [why]
 * @returns {Record<string, any>}
 */
export function unavailableFunctions(owner, names, why) {
  const each = names.trim().split(/\s+/);
  return Object.fromEntries(
    each.map((name) => [name, unavailableFunction(`${owner}.${name}`, why)]),
  );
}
