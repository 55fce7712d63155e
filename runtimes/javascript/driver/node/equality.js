// Deep equality, as `assert` and `util.isDeepStrictEqual` define it.

import { brandOf, namedKeys } from "../engine.js";
import { enumerableKeys, isEnumerable } from "../properties.js";
import { URL } from "../web/url.js";
import { Buffer } from "./buffer.js";
import { keyRecords } from "./crypto/key_records.js";
import { bytesOf } from "./encodings.js";

const BOXES = { BigInt, Boolean, Number, String, Symbol };
const ERROR_KEYS = ["name", "message", "cause", "errors"];

/** @typedef {(left: any, right: any) => boolean} Same */

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null;

/** @param {object} value */
function kindOf(value) {
  if (Array.isArray(value)) return "Array";
  return value instanceof Error ? "Error" : brandOf(value);
}

/** @param {any} left @param {any} right */
export function looselyEqual(left, right) {
  // oxlint-disable-next-line eqeqeq -- this is what `assert.equal` means
  return left == right || Object.is(left, right);
}

/**
 * Whether the members of two maps or two sets pair off, in any order.
 * @param {any} left
 * @param {any} right
 * @param {boolean} keyed
 * @param {Same} same
 */
function sameMembers(left, right, keyed, same) {
  if (left.size !== right.size) return false;
  const shared = new Set(
    [...left.keys()].filter(
      (key) => right.has(key) && (!keyed || same(left.get(key), right.get(key))),
    ),
  );
  const unmatched = [...right.entries()].filter(([key]) => !shared.has(key));
  return [...left.entries()].every(([key, value]) => {
    if (shared.has(key)) return true;
    const at = unmatched.findIndex(
      ([other, held]) => same(key, other) && (!keyed || same(value, held)),
    );
    return at >= 0 && unmatched.splice(at, 1).length > 0;
  });
}

/** @param {any} left @param {any} right @param {(string | symbol)[]} keys @param {Same} same */
const sameAt = (left, right, keys, same) =>
  keys.every((key) => isEnumerable(right, key) && same(left[key], right[key]));

/** @param {any[]} left @param {any[]} right @param {Same} same */
function sameItems(left, right, same) {
  if (left.length !== right.length) return false;
  for (let at = 0; at < left.length; at++) {
    const ours = left[at];
    const theirs = right[at];
    if ((ours === undefined && !(at in left)) || (theirs === undefined && !(at in right))) {
      // There is a hole, and there may be billions.
      const keys = Object.keys(left);
      return keys.length === Object.keys(right).length && sameAt(left, right, keys, same);
    }
    if ((ours !== theirs || ours === 0) && !same(ours, theirs)) return false;
  }
  return true;
}

/** @param {any} left @param {any} right @param {boolean} byValue */
function sameBytes(left, right, byValue) {
  if (left.byteLength !== right.byteLength) return false;
  if (!byValue) return Buffer.compare(bytesOf(left), bytesOf(right)) === 0;
  for (let at = 0, { length } = left; at < length; at++) if (left[at] !== right[at]) return false;
  return true;
}

/**
 * Compares what named properties do not show.
 * @param {any} left @param {any} right @param {string} kind @param {boolean} strict @param {Same} same
 */
function sameContents(left, right, kind, strict, same) {
  if (kind === "Array") return sameItems(left, right, same);
  if (kind === "Map" || kind === "Set") return sameMembers(left, right, kind === "Map", same);
  if (kind === "RegExp")
    return ["source", "flags", "lastIndex"].every((key) => left[key] === right[key]);
  if (kind === "Date")
    return Date.prototype.getTime.call(left) === Date.prototype.getTime.call(right);
  if (kind === "Error") {
    return ERROR_KEYS.every(
      (key) => isEnumerable(left, key) === isEnumerable(right, key) && same(left[key], right[key]),
    );
  }
  if (ArrayBuffer.isView(left) || kind.endsWith("ArrayBuffer"))
    return sameBytes(left, right, !strict && kind.startsWith("Float"));
  if (Object.hasOwn(BOXES, kind)) {
    const { valueOf } = Reflect.get(BOXES, kind).prototype;
    return Object.is(valueOf.call(left), valueOf.call(right));
  }
  if (keyRecords.has(left)) return same(keyRecords.get(left), keyRecords.get(right));
  return !(left instanceof URL) || String(left) === String(right);
}

/** @param {unknown} first @param {unknown} second @param {boolean} strict */
export function isDeepEqual(first, second, strict) {
  /** @type {Map<object, Set<object>>} The pairs being compared, which a cycle leads back to. */
  const open = new Map();
  const tagOf = Object.prototype.toString;

  /** @param {any} value @param {boolean} isList */
  function keysOf(value, isList) {
    if (!isList) return strict ? enumerableKeys(value) : Object.keys(value);
    return namedKeys(value).filter(
      (key) => isEnumerable(value, key) && (strict || typeof key === "string"),
    );
  }

  /** @type {Same} */
  function same(left, right) {
    if (!isObject(left) || !isObject(right)) {
      return strict
        ? Object.is(left, right)
        : !isObject(left) && !isObject(right) && looselyEqual(left, right);
    }
    if (left === right || open.get(left)?.has(right)) return true;
    if (strict && Object.getPrototypeOf(left) !== Object.getPrototypeOf(right)) return false;
    const tag = tagOf.call(left);
    if (tag !== tagOf.call(right)) return false;
    const isPlain = tag === "[object Object]" && !Array.isArray(left);
    const kind = isPlain ? "Object" : kindOf(left);
    if (!isPlain && kind !== kindOf(right)) return false;
    const partners = open.get(left) ?? new Set();
    open.set(left, partners.add(right));
    const isList = kind === "Array" || (ArrayBuffer.isView(left) && kind !== "DataView");
    const keys = keysOf(left, isList);
    const equal =
      keys.length === keysOf(right, isList).length &&
      (isPlain || sameContents(left, right, kind, strict, same)) &&
      sameAt(left, right, keys, same);
    if (partners.delete(right) && partners.size === 0) open.delete(left);
    return equal;
  }
  return same(first, second);
}
