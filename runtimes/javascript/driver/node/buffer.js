// `Buffer`.

import { expectInteger, invalidType, invalidValue, outOfRange } from "../errors/codes.js";
import { host } from "../host.js";
import { custom } from "../inspect/inspect.js";
import { more } from "../inspect/primitives.js";
import { defineHidden } from "../properties.js";
import { numberAccessors } from "./buffer_numbers.js";
import {
  bytesOf,
  encodingOf,
  findEncoding,
  incompleteTail,
  isAnyArrayBuffer,
  joinBytes,
} from "./encodings.js";

const MAX_LENGTH = 2 ** 31 - 1;
const INSPECT_MAX_BYTES = 50;

/** @param {unknown} value @param {string} name */
function expectBytes(value, name) {
  if (value instanceof Uint8Array) return value;
  throw invalidType(name, "an instance of Buffer or Uint8Array", value);
}

/** @param {Uint8Array} left @param {Uint8Array} right */
function compare(left, right) {
  const shared = Math.min(expectBytes(left, "buf1").length, expectBytes(right, "buf2").length);
  for (let at = 0; at < shared; at++)
    if (left[at] !== right[at]) return Math.sign(left[at] - right[at]);
  return Math.sign(left.length - right.length);
}

/** @param {Uint8Array} bytes @param {any} value @param {any} offset @param {any} encoding @param {1 | -1} step */
function search(bytes, value, offset, encoding, step) {
  if (typeof offset === "string") return search(bytes, value, undefined, offset, step);
  const needle =
    typeof value === "number" ? Uint8Array.of(value) : bytesOf(value, encoding, "value");
  let at = Math.trunc(offset ?? NaN);
  if (Number.isNaN(at)) at = step > 0 ? 0 : bytes.length;
  if (at < 0) at += bytes.length;
  if (needle.length === 0) return Math.min(Math.max(at, 0), bytes.length);
  if (step > 0) at = Math.max(at, 0);
  const find = step > 0 ? Uint8Array.prototype.indexOf : Uint8Array.prototype.lastIndexOf;
  for (; at >= 0 && (at = find.call(bytes, needle[0], at)) >= 0; at += step) {
    if (needle.every((byte, index) => bytes[at + index] === byte)) return at;
  }
  return -1;
}

/** @param {Uint8Array} bytes @param {number} size */
function swap(bytes, size) {
  if (bytes.length % size)
    throw new RangeError(`Buffer size must be a multiple of ${size * 8}-bits`);
  // oxlint-disable-next-line no-array-reverse -- the bytes are swapped where they are
  for (let at = 0; at < bytes.length; at += size) bytes.subarray(at, at + size).reverse();
  return bytes;
}

class Bytes extends Uint8Array {
  /** @param {string} [encoding] @param {number} [start] @param {number} [end] */
  toString(encoding, start = 0, end = this.length) {
    const whole = start === 0 && end === this.length;
    return encodingOf(encoding).decode(
      whole ? this : this.subarray(Math.max(start, 0), Math.max(end, 0)),
    );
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
    return compare(
      this.subarray(bounds[2], bounds[3]),
      expectBytes(target, "target").subarray(bounds[0], bounds[1]),
    );
  }

  /** @param {Uint8Array} target */
  copy(target, targetStart = 0, start = 0, end = this.length) {
    if (targetStart < 0) throw outOfRange("targetStart", ">= 0", targetStart);
    if (start < 0) throw outOfRange("sourceStart", ">= 0", start);
    const room = Math.max(expectBytes(target, "target").length - targetStart, 0);
    const copied = this.subarray(start, Math.min(end, start + room));
    if (copied.length > 0) target.set(copied, targetStart);
    return copied.length;
  }

  /** @param {number} [start] @param {number} [end] */
  slice(start, end) {
    return this.subarray(start, end);
  }

  /** @param {string} text @param {any[]} rest An offset, a length and an encoding, each optional. */
  write(text, ...rest) {
    if (typeof text !== "string") throw invalidType("string", "of type string", text);
    const encoding = encodingOf(rest.find((value) => typeof value === "string"));
    const [offset = 0, length = this.length] = rest.filter((value) => typeof value !== "string");
    const room = Math.min(length, this.length - expectInteger(offset, "offset", 0, this.length));
    let bytes = encoding.encode(text);
    if (bytes.length > room) {
      bytes = bytes.subarray(0, room);
      if (encoding.name.startsWith("utf"))
        bytes = bytes.subarray(0, room - incompleteTail(bytes, encoding.name));
    }
    this.set(bytes, offset);
    return bytes.length;
  }

  /** @param {any} value @param {any[]} rest A start, an end and an encoding, each optional. */
  fill(value, ...rest) {
    const [start = 0, end = this.length] = rest.filter((item) => typeof item !== "string");
    if (value === "" || (typeof value !== "string" && !ArrayBuffer.isView(value)))
      return super.fill(value, start, end);
    const pattern = bytesOf(
      value,
      rest.find((item) => typeof item === "string"),
    );
    if (pattern.length === 0) throw invalidValue("value", value);
    for (let at = start; at < end; at++) this[at] = pattern[(at - start) % pattern.length];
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

  [custom]() {
    const shown = this.toString("hex", 0, INSPECT_MAX_BYTES).replace(/..\B/g, "$& ");
    const left = this.length - INSPECT_MAX_BYTES;
    return `<Buffer ${shown}${left > 0 ? ` ${more(left, "byte")}` : ""}>`;
  }
}

/** @param {Uint8Array} bytes @returns {any} A Buffer on the same memory. */
export const asBuffer = (bytes) =>
  new Bytes(/** @type {ArrayBuffer} */ (bytes.buffer), bytes.byteOffset, bytes.length);

/** @param {Uint8Array} bytes @param {string | null} [encoding] A string if an encoding is named. */
export function bufferOrText(bytes, encoding) {
  return encoding && encoding !== "buffer" ? encodingOf(encoding).decode(bytes) : asBuffer(bytes);
}

/** @param {any} value @param {any} [encodingOrOffset] @param {number} [length] @returns {Bytes} */
function from(value, encodingOrOffset, length) {
  if (typeof value === "string")
    return asBuffer(bytesOf(value, typeof encodingOrOffset === "string" && encodingOrOffset));
  if (isAnyArrayBuffer(value)) return new Bytes(value, encodingOrOffset, length);
  if (typeof value === "object" && value !== null) {
    if (typeof value.valueOf?.() === "string") return from(value.valueOf(), encodingOrOffset);
    if (value.length !== undefined) return new Bytes(value);
    if (value.type === "Buffer" && Array.isArray(value.data)) return new Bytes(value.data);
  }
  const kinds =
    "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object";
  throw invalidType("first argument", kinds, value);
}

/** @param {number} size @param {unknown} [fill] @param {string} [encoding] */
function alloc(size, fill, encoding) {
  const bytes = new Bytes(
    expectInteger(typeof size === "number" ? Math.floor(size) : size, "size", 0, MAX_LENGTH),
  );
  return fill === undefined ? bytes : bytes.fill(fill, 0, size, encoding);
}

/**
 * A function and not the class itself, since old code calls it without `new`.
 * @type {any}
 */
export const Buffer = function Buffer(/** @type {any} */ value, /** @type {any[]} */ ...rest) {
  return typeof value === "number" ? alloc(value) : from(value, ...rest);
};

Object.setPrototypeOf(Buffer, Uint8Array);
Buffer.prototype = Bytes.prototype;
defineHidden(Bytes.prototype, {
  ...numberAccessors,
  constructor: Buffer,
  toLocaleString: Bytes.prototype.toString,
});
Object.defineProperty(Buffer, Symbol.species, { value: Bytes });
Object.assign(Buffer, {
  poolSize: 8192,
  from,
  /** @param {number[]} bytes */
  of: (...bytes) => new Bytes(bytes),
  alloc,
  /** @param {number} size */
  allocUnsafe: (size) => alloc(size),
  /** @param {number} size */
  allocUnsafeSlow: (size) => alloc(size),
  /** @param {unknown} value */
  isBuffer: (value) => value instanceof Bytes,
  compare,
  /** @param {unknown} label */
  isEncoding: (label) => typeof label === "string" && findEncoding(label) !== undefined,
  /** @param {unknown[]} list @param {number} [length] */
  concat(list, length) {
    if (!Array.isArray(list)) throw invalidType("list", "an instance of Array", list);
    return asBuffer(
      joinBytes(
        list.map((piece, at) => expectBytes(piece, `list[${at}]`)),
        length,
      ),
    );
  },
  /** @param {unknown} value @param {string} [encoding] */
  byteLength: (value, encoding) => bytesOf(value, findEncoding(encoding)?.name, "string").length,
});

export const bufferModule = {
  Buffer,
  INSPECT_MAX_BYTES,
  atob: Reflect.get(globalThis, "atob"),
  btoa: Reflect.get(globalThis, "btoa"),
  constants: { MAX_LENGTH, MAX_STRING_LENGTH: 2 ** 30 - 1 },
  kMaxLength: MAX_LENGTH,
  /** @param {unknown} data */
  isAscii: (data) => bytesOf(data).every((byte) => byte < 128),
  /** @param {unknown} data */
  isUtf8(data) {
    const bytes = bytesOf(data);
    return compare(host.encodeUtf8(host.decode(bytes, "utf-8", false)), bytes) === 0;
  },
};
