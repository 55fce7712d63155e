// Between strings and bytes, in the encodings that `Buffer` knows.

import { brandOf } from "../engine.js";
import { codedError, invalidType } from "../errors/codes.js";
import { host } from "../host.js";

/**
 * @typedef {object} Encoding
 * @property {string} name
 * @property {(text: string) => Uint8Array} encode
 * @property {(bytes: any) => string} decode
 */

const ARGUMENTS_PER_CALL = 8192;

/** @param {Uint8Array | Uint16Array} units */
function fromUnits(units) {
  const pieces = [];
  for (let at = 0; at < units.length; at += ARGUMENTS_PER_CALL) {
    pieces.push(
      Reflect.apply(String.fromCharCode, null, units.subarray(at, at + ARGUMENTS_PER_CALL)),
    );
  }
  return pieces.join("");
}

/** @template {Uint8Array | Uint16Array} T @param {string} text @param {T} units */
function toUnits(text, units) {
  for (let at = 0; at < text.length; at++) units[at] = text.charCodeAt(at);
  return units;
}

/** @param {string} text Node reads only the low byte of each character. */
const lowBytes = (text) =>
  text.replace(/[\u0100-\uffff]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) & 255));

/** @param {string} text Node skips whatever is not base64, and takes either alphabet. */
function fromBase64(text) {
  const digits = lowBytes(text)
    .split("=", 1)[0]
    .replaceAll("-", "+")
    .replaceAll("_", "/")
    .replace(/[^A-Za-z\d+/]/g, "");
  return Uint8Array.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
}

/** @param {string} given Node stops at the first pair that is not hexadecimal. */
function fromHex(given) {
  const text = lowBytes(given);
  const stop = text.search(/[^\da-f]/i);
  return Uint8Array.fromHex(text.slice(0, (stop < 0 ? text.length : stop) & ~1));
}

/** @param {string} text */
const toLatin1 = (text) => toUnits(text, new Uint8Array(text.length));

/** @type {Encoding[]} */
const ENCODINGS = [
  { name: "utf8", encode: host.encodeUtf8, decode: (bytes) => host.decode(bytes, "utf-8", false) },
  { name: "hex", encode: fromHex, decode: (bytes) => bytes.toHex() },
  { name: "base64", encode: fromBase64, decode: (bytes) => bytes.toBase64() },
  {
    name: "base64url",
    encode: fromBase64,
    decode: (bytes) => bytes.toBase64({ alphabet: "base64url", omitPadding: true }),
  },
  { name: "latin1", encode: toLatin1, decode: fromUnits },
  {
    name: "ascii",
    encode: toLatin1,
    decode: (bytes) => fromUnits(Uint8Array.from(bytes, (byte) => Number(byte) & 127)),
  },
  {
    name: "utf16le",
    encode: (text) => new Uint8Array(toUnits(text, new Uint16Array(text.length)).buffer),
    decode: (bytes) =>
      fromUnits(new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1)),
  },
];

const BY_NAME = new Map(ENCODINGS.map((encoding) => [encoding.name, encoding]));
const ALIASES = new Map([
  ["utf-8", "utf8"],
  ["binary", "latin1"],
  ["utf-16le", "utf16le"],
  ["ucs2", "utf16le"],
  ["ucs-2", "utf16le"],
]);

/** @param {unknown} label */
export function findEncoding(label) {
  const name = String(label).toLowerCase();
  return BY_NAME.get(ALIASES.get(name) ?? name);
}

/** @param {unknown} label */
export function exactEncoding(label) {
  const encoding = findEncoding(label);
  if (!encoding) throw codedError(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${label}`);
  return encoding;
}

/** @param {unknown} [label] Without one it is UTF-8. */
export const encodingOf = (label) => exactEncoding(label || "utf8");

/** @param {unknown} value @returns {value is ArrayBuffer} */
export const isAnyArrayBuffer = (value) =>
  !Array.isArray(value) && !ArrayBuffer.isView(value) && brandOf(value).endsWith("ArrayBuffer");

/**
 * The bytes of a string, a view or an array buffer, shared where they can be.
 * @param {unknown} data
 * @param {unknown} [encoding]
 * @param {string} [name] What to call the argument in an error.
 */
export function bytesOf(data, encoding, name = "data") {
  if (typeof data === "string") return encodingOf(encoding).encode(data);
  if (ArrayBuffer.isView(data))
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (isAnyArrayBuffer(data)) return new Uint8Array(data);
  throw invalidType(name, "of type string or an instance of Buffer, TypedArray, or DataView", data);
}

/** @param {Uint8Array[]} pieces @param {number} [length] */
export function joinBytes(
  pieces,
  length = pieces.reduce((total, piece) => total + piece.length, 0),
) {
  const joined = new Uint8Array(length);
  let at = 0;
  for (const piece of pieces) {
    joined.set(at + piece.length > length ? piece.subarray(0, length - at) : piece, at);
    at = Math.min(at + piece.length, length);
  }
  return joined;
}

/**
 * How many bytes at the end belong to a character or a group that is not complete yet.
 * @param {Uint8Array} bytes
 * @param {string} name An encoding's name.
 */
export function incompleteTail(bytes, name) {
  const { length } = bytes;
  if (name.startsWith("base64")) return length % 3;
  if (name.startsWith("utf16")) {
    const odd = length % 2;
    const high = bytes[length - odd - (name === "utf16le" ? 1 : 2)];
    return odd + ((high & 0xfc) === 0xd8 ? 2 : 0);
  }
  for (let back = 1; name === "utf8" && back <= Math.min(3, length); back++) {
    const leadingOnes = Math.clz32(~(bytes[length - back] << 24));
    if (leadingOnes !== 1) return leadingOnes > back && leadingOnes <= 4 ? back : 0;
  }
  return 0;
}
