// Buffer's `indexOf`, `lastIndexOf` and `includes`.

import { invalidType } from "../errors/codes.js";
import { exactEncoding, findEncoding } from "./encodings.js";

const { indexOf, lastIndexOf } = Uint8Array.prototype;

/** @param {unknown} value @param {unknown} label */
function needleOf(value, label) {
  if (typeof value === "number") return Uint8Array.of(value);
  if (typeof value === "string")
    return exactEncoding(label === undefined ? "utf8" : label).encode(value);
  if (value instanceof Uint8Array) return value;
  const kinds = "one of type number or string or an instance of Buffer or Uint8Array";
  throw invalidType("value", kinds, value);
}

/**
 * @param {Uint8Array} bytes
 * @param {unknown} value
 * @param {any} offset The encoding may stand in its place.
 * @param {unknown} label
 * @param {1 | -1} step
 * @returns {number}
 */
export function search(bytes, value, offset, label, step) {
  if (typeof offset === "string") return search(bytes, value, undefined, offset, step);
  const needle = needleOf(value, label);
  let at = Math.trunc(offset) + 0;
  if (Number.isNaN(at)) at = step > 0 ? 0 : bytes.length;
  if (at < 0) at += bytes.length;
  if (needle.length === 0) return Math.min(Math.max(at, 0), bytes.length);
  if (step > 0) at = Math.max(at, 0);
  // UTF-16 is searched in whole units.
  const isWide =
    label !== undefined && typeof value !== "number" && findEncoding(label)?.name === "utf16le";
  const unit = isWide ? 2 : 1;
  const length = needle.length - (needle.length % unit);
  if (length === 0 || needle.length + (step > 0 ? at : 0) > bytes.length) return -1;
  at = Math.min(at, bytes.length - length);
  const find = step > 0 ? indexOf : lastIndexOf;
  for (
    at -= Math.abs(at % unit);
    at >= 0 && (at = find.call(bytes, needle[0], at)) >= 0;
    at += step
  ) {
    // A long needle often differs only at its end.
    if (at % unit !== 0 || bytes[at + length - 1] !== needle[length - 1]) continue;
    let matched = 1;
    while (matched < length && bytes[at + matched] === needle[matched]) matched++;
    if (matched === length) return at;
  }
  return -1;
}
