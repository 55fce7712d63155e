// Deep equality, as `assert` and `util.isDeepStrictEqual` define it.

import { brandOf } from "../engine.js";
import { host } from "../host.js";
import { enumerableKeys, isEnumerable } from "../properties.js";
import { URL } from "../web/url.js";
import { Buffer } from "./buffer.js";
import { bytesOf } from "./encodings.js";

/** @typedef {(left: any, right: any) => boolean} Same */

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null;

/** @param {object} value */
const kindOf = (value) => brandOf(host.proxyTarget(value) ?? value);

/** @param {any} left @param {any} right */
export function looselyEqual(left, right) {
  // oxlint-disable-next-line eqeqeq -- this is what `assert.equal` means
  return left == right || Object.is(left, right);
}

/**
 * Whether the members of two maps or two sets pair off, in any order.
 * @param {any} left
 * @param {any} right
 * @param {Same} same
 */
function sameMembers(left, right, same) {
  if (left.size !== right.size) return false;
  const keyed = left instanceof Map;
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

/** @param {any} left @param {any} right @param {Same} same Compares what properties do not show. */
function sameContents(left, right, same) {
  const kind = kindOf(left);
  if (kind !== kindOf(right)) return false;
  if (kind === "Array") return left.length === right.length;
  if (kind === "Map" || kind === "Set") return sameMembers(left, right, same);
  if (kind === "RegExp")
    return String(left) === String(right) && left.lastIndex === right.lastIndex;
  if (kind === "Error")
    return ["name", "message", "cause", "errors"].every((key) => same(left[key], right[key]));
  if (kind === "DataView" || kind.endsWith("ArrayBuffer"))
    return Buffer.compare(bytesOf(left), bytesOf(right)) === 0;
  if (["Date", "Number", "String", "Boolean", "BigInt", "Symbol"].includes(kind))
    return Object.is(left.valueOf(), right.valueOf());
  return !(left instanceof URL) || String(left) === String(right);
}

/** @param {unknown} first @param {unknown} second @param {boolean} strict */
export function isDeepEqual(first, second, strict) {
  /** @type {Map<object, Set<object>>} The pairs being compared, which a cycle leads back to. */
  const open = new Map();
  const keysOf = strict ? enumerableKeys : Object.keys;
  const tagOf = Object.prototype.toString;

  /** @type {Same} */
  function same(left, right) {
    if (!isObject(left) || !isObject(right)) {
      return strict
        ? Object.is(left, right)
        : !isObject(left) && !isObject(right) && looselyEqual(left, right);
    }
    if (left === right || open.get(left)?.has(right)) return true;
    if (strict && Object.getPrototypeOf(left) !== Object.getPrototypeOf(right)) return false;
    if (tagOf.call(left) !== tagOf.call(right)) return false;
    const partners = open.get(left) ?? new Set();
    open.set(left, partners.add(right));
    const keys = keysOf(left);
    const equal =
      keys.length === keysOf(right).length &&
      sameContents(left, right, same) &&
      keys.every(
        (key) => isEnumerable(right, key) && same(Reflect.get(left, key), Reflect.get(right, key)),
      );
    partners.delete(right);
    return equal;
  }
  return same(first, second);
}
