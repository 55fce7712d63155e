// The methods of a `Buffer`.

import { namedKeys } from "../engine.js";
import {
  codedError,
  expectInteger,
  expectType,
  invalidType,
  invalidValue,
  outOfRange,
} from "../errors/codes.js";
import { host } from "../host.js";
import { custom, inspect } from "../inspect/inspect.js";
import { more } from "../inspect/primitives.js";
import { isEnumerable } from "../properties.js";
import { search } from "./buffer_search.js";
import { bytesOf, encodingOf, exactEncoding, incompleteTail } from "./encodings.js";

export const LONGEST_TEXT = 2 ** 30 - 1;
const LARGEST_OFFSET = 2 ** 32;
/** Up to this length it is quicker to compare here than to ask the host. */
const SHORT_BYTES = 32;

export const settings = { inspectMaxBytes: 50 };

/** @param {unknown} value @param {string} name */
export function expectBytes(value, name) {
  if (value instanceof Uint8Array) return value;
  throw invalidType(name, "an instance of Buffer or Uint8Array", value);
}

/** @param {Uint8Array} left @param {Uint8Array} right */
export function compare(left, right) {
  const shared = Math.min(expectBytes(left, "buf1").length, expectBytes(right, "buf2").length);
  if (shared > SHORT_BYTES) return host.compareBytes(left, right);
  for (let at = 0; at < shared; at++)
    if (left[at] !== right[at]) return Math.sign(left[at] - right[at]);
  return Math.sign(left.length - right.length);
}

/** @param {unknown} value @param {string} name @param {number} fallback @param {number} [max] */
export const offsetOr = (value, name, fallback, max = LARGEST_OFFSET) =>
  value === undefined ? fallback : expectInteger(value, name, 0, max);

/** @param {any} value `copy` makes a number of anything. @param {string} name @param {number} fallback */
function lenientOffset(value, name, fallback) {
  if (value === undefined) return fallback;
  const usable = Number.isInteger(value) || Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  const offset = usable ? Math.floor(value) : 0;
  if (offset < 0) throw outOfRange(name, ">= 0", offset);
  return offset;
}

/** @param {Uint8Array} bytes @param {Uint8Array} pattern Not empty. */
function repeatInto(bytes, pattern) {
  bytes.set(pattern.subarray(0, bytes.length));
  for (let done = pattern.length; done < bytes.length; done *= 2) bytes.copyWithin(done, 0, done);
}

/** @param {Uint8Array} bytes @param {number} size */
function swap(bytes, size) {
  if (bytes.length % size) {
    const message = `Buffer size must be a multiple of ${size * 8}-bits`;
    throw codedError(RangeError, "ERR_INVALID_BUFFER_SIZE", message);
  }
  // oxlint-disable-next-line no-array-reverse -- the bytes are swapped where they are
  for (let at = 0; at < bytes.length; at += size) bytes.subarray(at, at + size).reverse();
  return bytes;
}

export class Bytes extends Uint8Array {
  /** @param {string} [encoding] @param {number} [start] @param {number} [end] */
  toString(encoding, start = 0, end = this.length) {
    const first = Math.max(Math.trunc(start) || 0, 0);
    const last = Math.trunc(end) || 0;
    if (first >= Math.min(last, this.length)) return "";
    const { name, decode } = exactEncoding(encoding === undefined ? "utf8" : encoding);
    if (Math.min(last, this.length) - first > LONGEST_TEXT * (name === "utf16le" ? 2 : 1)) {
      const message = `Cannot create a string longer than 0x${LONGEST_TEXT.toString(16)} characters`;
      throw codedError(Error, "ERR_STRING_TOO_LONG", message);
    }
    return decode(first === 0 && last >= this.length ? this : this.subarray(first, last));
  }

  /** @returns {ArrayBuffer | undefined} */
  get parent() {
    return this instanceof Bytes ? this.buffer : undefined;
  }

  /** @returns {number | undefined} */
  get offset() {
    return this instanceof Bytes ? this.byteOffset : undefined;
  }

  toJSON() {
    return { type: "Buffer", data: Array.from(this) };
  }

  /** @param {Uint8Array} other */
  equals(other) {
    return this.length === expectBytes(other, "otherBuffer").length && compare(this, other) === 0;
  }

  /** @param {Uint8Array} target @param {number[]} bounds The target's start and end, then its own. */
  compare(target, ...bounds) {
    const { length } = expectBytes(target, "target");
    const theirs = target.subarray(
      offsetOr(bounds[0], "targetStart", 0),
      offsetOr(bounds[1], "targetEnd", length, length),
    );
    const ours = this.subarray(
      offsetOr(bounds[2], "sourceStart", 0),
      offsetOr(bounds[3], "sourceEnd", this.length, this.length),
    );
    return compare(ours, theirs);
  }

  /** @param {Uint8Array} target @param {unknown[]} bounds The target's start, then its own start and end. */
  copy(target, ...bounds) {
    expectBytes(this, "source");
    expectBytes(target, "target");
    const targetStart = lenientOffset(bounds[0], "targetStart", 0);
    const start = lenientOffset(bounds[1], "sourceStart", 0);
    if (start > this.length) throw outOfRange("sourceStart", `>= 0 && <= ${this.length}`, start);
    const end = lenientOffset(bounds[2], "sourceEnd", this.length);
    const room = Math.max(target.length - targetStart, 0);
    const copied = this.subarray(start, Math.min(end, start + room));
    if (copied.length > 0) target.set(copied, targetStart);
    return copied.length;
  }

  /** @param {number} [start] @param {number} [end] */
  slice(start, end) {
    return this.subarray(start, end);
  }

  /**
   * The encoding may come early, in place of the offset or the length.
   * @param {string} text @param {any} [offset] @param {any} [length] @param {any} [label]
   */
  write(text, offset, length, label) {
    if (offset === undefined) length = label = undefined;
    else if (typeof offset === "string" && length === undefined) [offset, label] = [0, offset];
    else if (typeof length === "string") [length, label] = [undefined, length];
    const start = offsetOr(offset, "offset", 0, this.length);
    const room = Math.min(offsetOr(length, "length", Infinity, this.length), this.length - start);
    const { name, encode } = encodingOf(label);
    if (typeof text !== "string")
      throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", "argument must be a string");
    let bytes = encode(text);
    if (bytes.length > room) {
      bytes = bytes.subarray(0, name === "utf16le" ? room & ~1 : room);
      if (name === "utf8") bytes = bytes.subarray(0, room - incompleteTail(bytes, name));
    }
    this.set(bytes, start);
    return bytes.length;
  }

  /**
   * A text's encoding may come early, in place of the start or the end.
   * @param {any} value @param {any} [start] @param {any} [end] @param {any} [label]
   */
  fill(value, start, end, label) {
    let pattern = ArrayBuffer.isView(value) ? bytesOf(value) : undefined;
    if (typeof value === "string") {
      if (start === undefined || typeof start === "string") [start, label] = [undefined, start];
      else if (typeof end === "string") [end, label] = [undefined, end];
      if (label !== undefined && label !== null) expectType(label, "encoding", "string");
      const { encode } = encodingOf(label);
      if (value !== "") pattern = encode(value);
    }
    const first = offsetOr(start, "offset", 0);
    const last = offsetOr(start === undefined ? start : end, "end", this.length, this.length);
    if (first >= last) return this;
    if (!pattern) return super.fill(value, first, last);
    if (pattern.length === 0) throw invalidValue("value", value);
    repeatInto(this.subarray(first, last), pattern);
    return this;
  }

  /** @param {any} value @param {any} [offset] @param {string} [encoding] */
  indexOf(value, offset, encoding) {
    return search(this, value, offset, encoding, 1);
  }

  /** @param {any} value @param {any} [offset] @param {string} [encoding] */
  lastIndexOf(value, offset, encoding) {
    return search(this, value, offset, encoding, -1);
  }

  /** @param {any} value @param {any} [offset] @param {string} [encoding] */
  includes(value, offset, encoding) {
    return search(this, value, offset, encoding, 1) >= 0;
  }

  swap16() {
    return swap(this, 2);
  }

  swap32() {
    return swap(this, 4);
  }

  swap64() {
    return swap(this, 8);
  }

  /** @param {number} [_] @param {any} [options] */
  [custom](_, options) {
    const hex = this.toString("hex", 0, settings.inspectMaxBytes).replace(/..\B/g, "$& ");
    const left = this.length - settings.inspectMaxBytes;
    const shown = [left > 0 ? `${hex} ${more(left, "byte")}` : hex].filter(Boolean);
    const keys = options ? namedKeys(this) : [];
    for (const key of keys.filter((name) => options.showHidden || isEnumerable(this, name))) {
      const property = { [key]: Reflect.get(this, key) };
      const text = inspect(property, { ...options, breakLength: Infinity, compact: true });
      shown.push(text.slice("{ ".length, -" }".length));
    }
    return `<${this.constructor.name} ${shown.join(", ")}>`;
  }
}
