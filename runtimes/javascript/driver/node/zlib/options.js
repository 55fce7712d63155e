// Checks the options of zlib's classes, and turns them into settings for the host.

import { codedError, expectType, invalidType, outOfRange } from "../../errors/codes.js";
import { bufferModule } from "../buffer.js";
import { bytesOf, isAnyArrayBuffer } from "../encodings.js";
import { constants } from "./constants.js";

const { kMaxLength } = bufferModule;

/** @typedef {Record<string, any>} Options */

/**
 * @param {any} value `undefined` and `NaN` mean the usual one.
 * @param {string} name @param {number} min @param {number} max @param {number} usual
 * @returns {number}
 */
export function numberOption(value, name, min, max, usual) {
  if (value === undefined || Number.isNaN(value)) return usual;
  expectType(value, name, "number");
  if (!Number.isFinite(value)) throw outOfRange(name, "a finite number", value);
  if (value >= min && value <= max) return Math.trunc(value);
  throw outOfRange(name, max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`, value);
}

/**
 * The options that every class has, under the names that Node keeps them by.
 * @param {Options} options @param {boolean} isBrotli
 */
export function streamFields(options, isBrotli) {
  const [finish, fullFlush, highest] = isBrotli
    ? [constants.BROTLI_OPERATION_FINISH, constants.BROTLI_OPERATION_FLUSH, 3]
    : [constants.Z_FINISH, constants.Z_FULL_FLUSH, constants.Z_BLOCK];
  /** @param {string} name @param {[min: number, max: number, usual: number]} range */
  const option = (name, ...range) => numberOption(options[name], `options.${name}`, ...range);
  return {
    _chunkSize: option("chunkSize", constants.Z_MIN_CHUNK, Infinity, constants.Z_DEFAULT_CHUNK),
    _defaultFlushFlag: option("flush", 0, highest, constants.Z_NO_FLUSH),
    _finishFlushFlag: option("finishFlush", 0, highest, finish),
    _defaultFullFlushFlag: fullFlush,
    _info: options.info,
    // Node's own limit is higher than the largest Buffer here.
    _maxOutputLength: Math.min(option("maxOutputLength", 1, Infinity, kMaxLength), kMaxLength),
  };
}

/** @param {Options} options @param {string} codec @param {string} [format] */
export function zlibSettings(options, codec, format) {
  /** @param {string} name @param {[min: number, max: number, usual: number]} range */
  const option = (name, ...range) => numberOption(options[name], `options.${name}`, ...range);
  const isFromHeader = codec === "inflate" && format !== "raw" && !options.windowBits;
  const smallest = codec === "deflate" && format === "gzip" ? 9 : 8;
  const bits = isFromHeader ? 0 : option("windowBits", smallest, 15, 15);
  return {
    codec,
    format,
    // zlib cannot compress with the smallest window. It takes the next by itself, except when raw.
    window_bits: codec === "deflate" && format === "raw" ? Math.max(bits, 9) : bits,
    level: option("level", -1, 9, constants.Z_DEFAULT_COMPRESSION),
    memory_level: option("memLevel", 1, 9, constants.Z_DEFAULT_MEMLEVEL),
    strategy: option("strategy", 0, constants.Z_FIXED, constants.Z_DEFAULT_STRATEGY),
  };
}

/** @param {Options} options @returns {Uint8Array | undefined} A copy. */
export function dictionaryOf({ dictionary }) {
  if (dictionary === undefined) return undefined;
  if (ArrayBuffer.isView(dictionary) || isAnyArrayBuffer(dictionary))
    return bytesOf(dictionary).slice();
  const expected = "an instance of Buffer, TypedArray, DataView, or ArrayBuffer";
  throw invalidType("options.dictionary", expected, dictionary);
}

/** @param {Options} options @param {string} codec */
export function brotliSettings(options, codec) {
  /** @type {Map<number, number>} */
  const parameters = new Map();
  for (const [key, value] of Object.entries(options.params ?? {})) {
    const number = Number(key);
    if (!(number >= 0 && number <= constants.BROTLI_PARAM_NDIRECT) || parameters.has(number)) {
      const message = `${key} is not a valid Brotli parameter`;
      throw codedError(RangeError, "ERR_BROTLI_INVALID_PARAM", message);
    }
    if (typeof value !== "number" && typeof value !== "boolean")
      throw invalidType("options.params[key]", "of type number", value);
    parameters.set(number, Number(value) >>> 0);
  }
  // Node takes -1 to mean that a parameter is not set.
  return { codec, parameters: [...parameters].filter(([, value]) => value !== -1 >>> 0) };
}
