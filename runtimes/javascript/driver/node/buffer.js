// `Buffer`, the ways to make one, and the module `buffer`.

import { brandOf } from "../engine.js";
import {
  codedError,
  expectInteger,
  expectNotNegative,
  expectType,
  invalidType,
  outOfBounds,
  outOfRange,
} from "../errors/codes.js";
import { host } from "../host.js";
import { custom } from "../inspect/inspect.js";
import { handlers } from "../loop.js";
import { defineLazy, loadDriverFile } from "../modules/lazy.js";
import { defineHidden } from "../properties.js";
import { Bytes, LONGEST_TEXT, compare, expectBytes, offsetOr, settings } from "./buffer_methods.js";
import { numberAccessors } from "./buffer_numbers.js";
import { bytesOf, encodingOf, findEncoding, isAnyArrayBuffer, joinBytes } from "./encodings.js";

const MAX_LENGTH = 2 ** 31 - 1;

/** @param {Uint8Array} bytes @returns {any} A Buffer on the same memory. */
export const asBuffer = (bytes) =>
  new Bytes(/** @type {ArrayBuffer} */ (bytes.buffer), bytes.byteOffset, bytes.length);

/** @param {Uint8Array} bytes @param {string | null} [encoding] A string if an encoding is named. */
export function bufferOrText(bytes, encoding) {
  return encoding && encoding !== "buffer" ? encodingOf(encoding).decode(bytes) : asBuffer(bytes);
}

/** @param {ArrayBuffer} memory @param {any} offset @param {any} length */
function onMemory(memory, offset, length) {
  const start = +offset || 0;
  const room = memory.byteLength - start;
  if (room < 0) throw outOfBounds("offset");
  if (+length > room) throw outOfBounds("length");
  return new Bytes(memory, start, length === undefined ? room : Math.max(+length || 0, 0));
}

/** @param {ArrayLike<number>} list Read by its indices, even if it can be iterated. */
function copyOf(list) {
  const bytes = new Bytes(typeof list.length === "number" && list.length > 0 ? list.length : 0);
  if (bytes.length > 0) bytes.set(list);
  return bytes;
}

/** @param {any} value @param {any} [encodingOrOffset] @param {number} [length] @returns {Bytes} */
function from(value, encodingOrOffset, length) {
  if (typeof value === "string")
    return asBuffer(bytesOf(value, typeof encodingOrOffset === "string" && encodingOrOffset));
  if (typeof value === "object" && value !== null) {
    if (isAnyArrayBuffer(value)) return onMemory(value, encodingOrOffset, length);
    const inner = value.valueOf?.() ?? value;
    if (inner !== value && (typeof inner === "string" || typeof inner === "object"))
      return from(inner, encodingOrOffset, length);
    if (value.length !== undefined || isAnyArrayBuffer(value.buffer)) return copyOf(value);
    if (value.type === "Buffer" && Array.isArray(value.data)) return copyOf(value.data);
    const text = value[Symbol.toPrimitive]?.("string");
    if (typeof text === "string") return from(text, encodingOrOffset);
  }
  const kinds =
    "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object";
  throw invalidType("first argument", kinds, value);
}

/** @param {number} size @param {unknown} [fill] @param {string} [encoding] */
function alloc(size, fill, encoding) {
  expectType(size, "size", "number");
  if (!(size >= 0 && size <= MAX_LENGTH))
    throw outOfRange("size", `>= 0 && <= ${MAX_LENGTH}`, size);
  const bytes = new Bytes(size);
  return fill === undefined || size === 0 ? bytes : bytes.fill(fill, 0, bytes.length, encoding);
}

/** @param {unknown} value @param {unknown} [label] As in Node, it takes base64 and hex to be valid. */
function byteLength(value, label) {
  if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return value.byteLength;
  if (typeof value !== "string")
    throw invalidType("string", "of type string or an instance of Buffer or ArrayBuffer", value);
  const name = findEncoding(label)?.name ?? "utf8";
  if (name === "utf8") return host.encodeUtf8(value).length;
  if (!name.startsWith("base64"))
    return Math.floor(value.length * (name === "hex" ? 0.5 : name === "utf16le" ? 2 : 1));
  const padding = value.endsWith("==") && value.length > 2 ? 2 : Number(value.endsWith("="));
  return Math.floor(((value.length - padding) * 3) / 4);
}

/** @param {unknown} input */
function bytesToCheck(input) {
  if (Object(input).detached || Object(input).buffer?.detached)
    throw codedError(Error, "ERR_INVALID_STATE", "Cannot validate on a detached buffer");
  if (brandOf(input) !== "DataView" && typeof input !== "string")
    return bytesOf(input, "", "input");
  throw invalidType("input", "an instance of ArrayBuffer, Buffer, or TypedArray", input);
}

/** Each look at the stack is slow, so a package that makes many buffers is soon believed. */
let looksLeft = 100;

function warnOutsidePackages() {
  if (looksLeft === 0) return;
  looksLeft--;
  const caller = /^ +at .*:\d+/m.exec(String(new Error().stack))?.[0] ?? "";
  if (/[\\/]node_modules[\\/]/.test(caller) || looksLeft === 0) return;
  looksLeft = 0;
  const message =
    "Buffer() is deprecated due to security and usability issues. Please use the " +
    "Buffer.alloc(), Buffer.allocUnsafe(), or Buffer.from() methods instead.";
  handlers.warning(
    Object.assign(new Error(message), { name: "DeprecationWarning", code: "DEP0005" }),
  );
}

/**
 * A function and not the class itself, since old code calls it without `new`.
 * @type {any}
 */
export const Buffer = function Buffer(/** @type {any} */ value, /** @type {any[]} */ ...rest) {
  warnOutsidePackages();
  if (typeof value !== "number") return from(value, ...rest);
  if (typeof rest[0] === "string") throw invalidType("string", "of type string", value);
  return alloc(value);
};

Object.setPrototypeOf(Buffer, Uint8Array);
Buffer.prototype = Bytes.prototype;
defineHidden(Bytes.prototype, {
  ...numberAccessors,
  constructor: Buffer,
  inspect: Bytes.prototype[custom],
  toLocaleString: Bytes.prototype.toString,
});
for (const label of ["ascii", "base64", "base64url", "latin1", "hex", "ucs2", "utf8"]) {
  // Undocumented, but serializers such as msgpackr and cbor-x call them.
  defineHidden(Bytes.prototype, {
    /** @this {Uint8Array} @param {number} [start] @param {number} [end] */
    [`${label}Slice`](start = 0, end = this.length) {
      if (start < 0 || end > this.length)
        throw codedError(RangeError, "ERR_OUT_OF_RANGE", "Index out of range");
      return Bytes.prototype.toString.call(this, label, start, end);
    },
    /** @this {Uint8Array} @param {string} text @param {number} [offset] @param {number} [length] */
    [`${label}Write`](text, offset = 0, length = this.length) {
      if (offset > this.length) throw outOfBounds("offset");
      return Bytes.prototype.write.call(this, text, offset, Math.min(length, this.length), label);
    },
  });
}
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
    if (list.length === 0) return new Bytes(0);
    if (length !== undefined) expectInteger(length, "length", 0, MAX_LENGTH);
    return asBuffer(
      joinBytes(
        Array.from(list, (piece, at) => expectBytes(piece, `list[${at}]`)),
        length,
      ),
    );
  },
  byteLength,
  /** @param {any} view @param {unknown} [offset] @param {unknown} [length] Both count items. */
  copyBytesFrom(view, offset, length) {
    if (!ArrayBuffer.isView(view) || brandOf(view) === "DataView")
      throw invalidType("view", "an instance of TypedArray", view);
    const size = Reflect.get(view, "BYTES_PER_ELEMENT");
    const start = offsetOr(offset, "offset", 0, Number.MAX_SAFE_INTEGER);
    const end = start + offsetOr(length, "length", Infinity, Number.MAX_SAFE_INTEGER);
    return copyOf(bytesOf(view).subarray(start * size, end * size));
  },
});

/** @param {number} size */
function SlowBuffer(size) {
  return alloc(size);
}
Object.setPrototypeOf(SlowBuffer, Uint8Array);
Object.setPrototypeOf(SlowBuffer.prototype, Uint8Array.prototype);

/** @type {Record<string, RegExp | undefined>} For the encodings of `transcode`, what each cannot hold. */
const BEYOND = {
  ascii: /[^\0-\x7f]/gu,
  latin1: /[^\0-\xff]/gu,
  utf8: undefined,
  utf16le: undefined,
};

/** @param {unknown} source @param {unknown} fromLabel @param {unknown} toLabel */
function transcode(source, fromLabel, toLabel) {
  const bytes = expectBytes(source, "source");
  if (bytes.length === 0) return new Bytes(0);
  const [had, wanted] = [fromLabel, toLabel].map(
    (label) => findEncoding(label || "utf8")?.name ?? "",
  );
  if (!(had in BEYOND && wanted in BEYOND)) {
    const code = "U_ILLEGAL_ARGUMENT_ERROR";
    throw Object.assign(new Error(`Unable to transcode Buffer [${code}]`), { code, errno: 1 });
  }
  const text = encodingOf(had === "ascii" ? "latin1" : had).decode(bytes);
  return from(BEYOND[wanted] ? text.replace(BEYOND[wanted], "?") : text, wanted);
}

export const bufferModule = {
  Buffer,
  SlowBuffer,
  transcode,
  get INSPECT_MAX_BYTES() {
    return settings.inspectMaxBytes;
  },
  set INSPECT_MAX_BYTES(count) {
    expectNotNegative(count, "INSPECT_MAX_BYTES");
    settings.inspectMaxBytes = count;
  },
  atob: Reflect.get(globalThis, "atob"),
  btoa: Reflect.get(globalThis, "btoa"),
  constants: { MAX_LENGTH, MAX_STRING_LENGTH: LONGEST_TEXT },
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: LONGEST_TEXT,
  /** @param {unknown} data */
  isAscii: (data) => bytesToCheck(data).every((byte) => byte < 128),
  /** @param {unknown} data */
  isUtf8(data) {
    const bytes = bytesToCheck(data);
    return compare(host.encodeUtf8(host.decode(bytes, "utf-8", false)), bytes) === 0;
  },
};
for (const name of ["Blob", "File", "resolveObjectURL"])
  defineLazy(bufferModule, { [name]: () => loadDriverFile("web/blob.js")[name] });
