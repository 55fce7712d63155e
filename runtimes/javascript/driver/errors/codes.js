// Errors as Node's modules throw them, with a `code` that programs test.

import { inspect } from "../inspect/inspect.js";
import { coded } from "./stack.js";

/** @param {ErrorConstructor} Kind @param {string} code @param {string} message */
export function codedError(Kind, code, message) {
  const error = Object.assign(new Kind(message), { code });
  if (code.startsWith("ERR_")) coded.add(error);
  return error;
}

/** @param {any} value */
function received(value) {
  if (value === null || value === undefined) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") return `an instance of ${value.constructor?.name ?? "Object"}`;
  const long = typeof value === "string" && value.length > 28;
  return `type ${typeof value} (${inspect(long ? `${value.slice(0, 25)}...` : value)})`;
}

/** @param {string} name @param {string} expected @param {unknown} value */
export function invalidType(name, expected, value) {
  const subject = name.endsWith(" argument") ? name : `"${name}" argument`;
  const message = `The ${subject} must be ${expected}. Received ${received(value)}`;
  return codedError(TypeError, "ERR_INVALID_ARG_TYPE", message);
}

/** @param {string} name @param {unknown} value @param {string} [reason] */
export function invalidValue(name, value, reason = "is invalid") {
  const message = `The argument '${name}' ${reason}. Received ${inspect(value)}`;
  return codedError(TypeError, "ERR_INVALID_ARG_VALUE", message);
}

/** @param {string} name @param {string} range @param {unknown} value */
export function outOfRange(name, range, value) {
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${inspect(value)}`;
  return codedError(RangeError, "ERR_OUT_OF_RANGE", message);
}

/** @param {unknown} [cause] */
export function abortError(cause) {
  const error = new Error("The operation was aborted", { cause });
  return Object.assign(error, { code: "ABORT_ERR", name: "AbortError" });
}

/** @param {unknown} value @param {string} name */
export function expectFunction(value, name) {
  if (typeof value !== "function") throw invalidType(name, "of type function", value);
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
 * @param {string} [why]
 */
export function unavailableFunction(name, why) {
  return function absent() {
    throw unavailable(name, why);
  };
}
