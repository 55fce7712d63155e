// Random bytes, integers and UUIDs. None is drawn ahead, since a fork would then repeat it.

import { expectFunction, expectObject, expectType } from "../../errors/codes.js";
import { invalidType, outOfRange } from "../../errors/codes.js";
import { randomBytes as askHost } from "../../services.js";
import { asBuffer } from "../buffer.js";
import { bytesOf } from "../encodings.js";
import { LARGEST_INT32, callBack, isBinary } from "./arguments.js";

const RANDOM_INT_RANGE = 2 ** 48;
const LARGEST_DRAW = 1 << 20;

/** @param {Uint8Array} bytes */
function fill(bytes) {
  for (let at = 0; at < bytes.length; at += LARGEST_DRAW)
    bytes.set(askHost(Math.min(LARGEST_DRAW, bytes.length - at)), at);
  return bytes;
}

/** @param {number} length */
export const drawBytes = (length) => fill(new Uint8Array(length));

/** @param {any} count @param {string} name @param {number} unit The bytes of one. @param {number} most */
function byteCount(count, name, unit, most) {
  expectType(count, name, "number");
  const bytes = count * unit;
  if (!(bytes >= 0 && bytes <= most)) throw outOfRange(name, `>= 0 && <= ${most}`, bytes);
  return Math.floor(bytes);
}

/** @param {unknown} size @param {Function} [callback] */
export function randomBytes(size, callback) {
  const length = byteCount(size, "size", 1, LARGEST_INT32);
  const draw = () => asBuffer(drawBytes(length));
  return callback === undefined ? draw() : callBack(callback, draw);
}

/** @param {any} target @param {unknown} [offset] @param {unknown} [size] */
function partToFill(target, offset = 0, size = undefined) {
  if (!isBinary(target))
    throw invalidType("buf", "an instance of ArrayBuffer or ArrayBufferView", target);
  const [bytes, unit] = [bytesOf(target), Object(target).BYTES_PER_ELEMENT ?? 1];
  const start = byteCount(offset, "offset", unit, bytes.length);
  if (size === undefined) return bytes.subarray(start);
  const end = start + byteCount(size, "size", unit, LARGEST_INT32);
  if (end > bytes.length) throw outOfRange("size + offset", `<= ${bytes.length}`, end);
  return bytes.subarray(start, end);
}

/** @template T @param {T} target @param {number} [offset] @param {number} [size] */
export function randomFillSync(target, offset, size) {
  fill(partToFill(target, offset, size));
  return target;
}

/** @param {unknown} target @param {unknown[]} rest An offset and a size if wanted, and the callback. */
export function randomFill(target, ...rest) {
  const callback = rest.pop();
  const part = partToFill(target, rest[0], rest[1]);
  callBack(callback, () => fill(part) && target);
}

/** @param {number} range */
function drawBelow(range) {
  for (;;) {
    const drawn = asBuffer(askHost(6)).readUIntBE(0, 6);
    // Draws from the incomplete last stretch would favour the low numbers.
    if (drawn < RANDOM_INT_RANGE - (RANDOM_INT_RANGE % range)) return drawn % range;
  }
}

/** @param {any[]} args A minimum if wanted, the maximum, and a callback if wanted. */
export function randomInt(...args) {
  const hasMinimum = args[1] !== undefined && typeof args[1] !== "function";
  const [min, max, callback] = hasMinimum ? args : [0, ...args];
  if (callback !== undefined) expectFunction(callback, "callback");
  if (!Number.isSafeInteger(min)) throw invalidType("min", "a safe integer", min);
  if (!Number.isSafeInteger(max)) throw invalidType("max", "a safe integer", max);
  if (max <= min) throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  if (max - min >= RANDOM_INT_RANGE)
    throw outOfRange(hasMinimum ? "max - min" : "max", `<= ${RANDOM_INT_RANGE - 1}`, max - min);
  const draw = () => min + drawBelow(max - min);
  return callback ? callBack(callback, draw) : draw();
}

/** @param {{ disableEntropyCache?: boolean }} [options] */
export function randomUUID(options = {}) {
  expectObject(options, "options");
  expectType(options.disableEntropyCache ?? false, "options.disableEntropyCache", "boolean");
  const bytes = askHost(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toHex().replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
