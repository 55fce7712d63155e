// Checks the arguments that the functions of `fs` share, with Node's errors.

import { expectInteger, expectSignal, expectType } from "../../errors/codes.js";
import { invalidType, invalidValue, outOfRange } from "../../errors/codes.js";
import { bytesOf, findEncoding } from "../encodings.js";
import { constants } from "./constants.js";

export const INT32_MAX = 2 ** 31 - 1;
export const { MAX_SAFE_INTEGER } = Number;
/** In place of a position, it means the file's own. */
export const CURRENT = -1;

const VIEW = "an instance of Buffer, TypedArray, or DataView";

/** @param {unknown} fd @returns {number} */
export const checkedFd = (fd) => expectInteger(fd, "fd", 0, INT32_MAX);

/** @param {any} options An encoding's name stands for `{ encoding }`. @returns {Record<string, any>} */
export function optionsOf(options) {
  if (options === undefined || options === null || typeof options === "function") return {};
  if (typeof options !== "string" && typeof options !== "object")
    throw invalidType("options", "one of type string or object", options);
  const given = typeof options === "string" ? { encoding: options } : options;
  const { encoding, signal } = given;
  if (encoding && encoding !== "buffer" && !findEncoding(encoding))
    throw invalidValue("encoding", encoding, "is invalid encoding");
  expectSignal(signal, "options.signal");
  return given;
}

/** @param {Record<string, unknown>} options @param {string[]} names Each may be left out. */
export function expectFlags(options, ...names) {
  for (const name of names)
    if (options[name] !== undefined) expectType(options[name], `options.${name}`, "boolean");
}

/** @param {any} flags Such as "r+". @returns {number} Linux's `O_` flags. */
export function flagsOf(flags) {
  if (typeof flags === "number") return expectInteger(flags, "flags", -INT32_MAX - 1, INT32_MAX);
  if (flags === undefined || flags === null) return constants.O_RDONLY;
  if (typeof flags !== "string" || !/^(rs?|sr|[wa]x?|x[wa]|as|sa)\+?$/.test(flags))
    throw invalidValue("flags", flags);
  const { O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND } = constants;
  /** @param {string} letter @param {number} bits */
  const given = (letter, bits) => (flags.includes(letter) ? bits : 0);
  const access = given("+", O_RDWR) || (flags.includes("r") ? 0 : O_WRONLY);
  return (
    access | given("w", O_CREAT | O_TRUNC) | given("a", O_CREAT | O_APPEND) | given("x", O_EXCL)
  );
}

/** @param {unknown} mode The three bits that `access` or `copyFile` takes. */
export const smallModeOf = (mode) => expectInteger(mode ?? 0, "mode", 0, 7);

/** @param {unknown} data @param {unknown} [encoding] What `writeFile` and its relatives take. */
export function dataOf(data, encoding, name = "data") {
  if (typeof data === "string" || ArrayBuffer.isView(data)) return bytesOf(data, encoding);
  throw invalidType(name, `of type string or ${VIEW}`, data);
}

/** @param {any} buffers @returns {Uint8Array[]} */
export function viewsOf(buffers) {
  if (!Array.isArray(buffers) || !buffers.every(ArrayBuffer.isView))
    throw invalidType("buffers", "an ArrayBufferView[]", buffers);
  return buffers.map((buffer) => bytesOf(buffer));
}

/** @param {unknown} position As in Node, whatever is no position means the file's own. */
export const lenientPosition = (position) =>
  Number.isSafeInteger(position) || typeof position === "bigint" ? Number(position) : CURRENT;

/** @param {unknown} position */
function strictPosition(position) {
  if (position === undefined || position === null) return CURRENT;
  if (typeof position === "number")
    return expectInteger(position, "position", -1, MAX_SAFE_INTEGER);
  if (typeof position !== "bigint")
    throw invalidType("position", "of type bigint or integer", position);
  const most = 2n ** 63n - 1n;
  if (position < -1n || position > most)
    throw outOfRange("position", `>= -1 && <= ${most}`, position);
  return Number(position);
}

/** @param {any[]} rest An offset, a length and a position, or options that hold them. */
function rangeIn(rest) {
  const [offset, length, position] = rest;
  return typeof offset === "object" && offset !== null ? offset : { offset, length, position };
}

/** @param {Uint8Array} bytes @param {number} offset @param {number} length */
function part(bytes, offset, length) {
  if (length < 0) throw outOfRange("length", ">= 0", length);
  if (offset + length > bytes.length)
    throw outOfRange("length", `<= ${bytes.length - offset}`, length);
  return bytes.subarray(offset, offset + length);
}

/**
 * Where `read` puts its bytes, and where in the file it takes them from.
 * @param {unknown} buffer @param {any[]} rest
 */
export function readRange(buffer, rest) {
  if (!ArrayBuffer.isView(buffer)) throw invalidType("buffer", VIEW, buffer);
  const [options] = rest;
  if (
    rest.length === 1 &&
    options !== undefined &&
    (typeof options !== "object" || Array.isArray(options))
  )
    throw invalidType("options", "of type object", options);
  const { offset: start, length: wanted, position } = rangeIn(rest);
  const offset = expectInteger(start ?? 0, "offset", 0, MAX_SAFE_INTEGER);
  const length = (wanted ?? buffer.byteLength - offset) | 0;
  if (length === 0) return { bytes: new Uint8Array(0), position: CURRENT };
  if (buffer.byteLength === 0)
    throw invalidValue("buffer", buffer, "is empty and cannot be written");
  return { bytes: part(bytesOf(buffer), offset, length), position: strictPosition(position) };
}

/**
 * What `write` writes, and where in the file.
 * @param {unknown} data @param {any[]} rest For a text, a position and an encoding.
 */
export function writeRange(data, rest) {
  if (!ArrayBuffer.isView(data)) {
    if (typeof rest[1] === "string") optionsOf(rest[1]);
    if (typeof data === "string" && findEncoding(rest[1])?.name === "hex" && data.length % 2)
      throw invalidValue("encoding", rest[1], `is invalid for data of length ${data.length}`);
    return {
      bytes: dataOf(data, findEncoding(rest[1])?.name, "buffer"),
      position: lenientPosition(rest[0]),
    };
  }
  const { offset: start, length: wanted, position } = rangeIn(rest);
  const offset = expectInteger(start ?? 0, "offset", 0, MAX_SAFE_INTEGER);
  if (offset > data.byteLength) throw outOfRange("offset", `<= ${data.byteLength}`, offset);
  const length = typeof wanted === "number" ? wanted : data.byteLength - offset;
  const bytes = part(bytesOf(data), offset, length);
  expectInteger(length, "length", 0, INT32_MAX);
  return { bytes, position: lenientPosition(position) };
}

/** @param {any} time A Date, or seconds. @returns {number} Seconds since 1970. */
export function secondsOf(time, name = "time") {
  if (typeof time === "string" && !Number.isNaN(Number(time))) return Number(time);
  if (Number.isFinite(time)) return time < 0 ? Date.now() / 1000 : time;
  if (time instanceof Date) return time.getTime() / 1000;
  throw invalidType(name, "an instance of Date or an Time in seconds", time);
}
