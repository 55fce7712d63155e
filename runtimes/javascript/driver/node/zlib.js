// `zlib`: gzip, zlib and raw deflate. A stream holds its input and answers when that has ended.

import {
  expectFunction,
  expectInteger,
  unavailable,
  unavailableFunction,
} from "../errors/codes.js";
import { afterIo } from "../loop.js";
import { callForBytes, callForHeader } from "../services.js";
import { asBuffer, bufferModule } from "./buffer.js";
import { bytesOf, joinBytes } from "./encodings.js";
import { stream } from "./stream.js";

const constants = {
  Z_NO_FLUSH: 0,
  Z_SYNC_FLUSH: 2,
  Z_FINISH: 4,
  Z_OK: 0,
  Z_DATA_ERROR: -3,
  Z_BUF_ERROR: -5,
  Z_NO_COMPRESSION: 0,
  Z_BEST_SPEED: 1,
  Z_BEST_COMPRESSION: 9,
  Z_DEFAULT_COMPRESSION: -1,
  Z_DEFAULT_STRATEGY: 0,
};

/** @typedef {(bytes: Uint8Array, options: Record<string, any>) => Uint8Array} Codec */

/** @param {string} format @returns {Codec} */
function compressor(format) {
  return (bytes, { level = -1, windowBits = 15 }) => {
    if (windowBits !== 15) throw unavailable("zlib's option windowBits");
    const isDefault = expectInteger(level, "options.level", -1, 9) < 0;
    return callForBytes("compress", { format, level: isDefault ? 6 : level }, bytes);
  };
}

/** @param {string} format @returns {Codec} */
function decompressor(format) {
  return (bytes, { maxOutputLength = bufferModule.kMaxLength }) => {
    const most = Number.MAX_SAFE_INTEGER;
    const whole =
      typeof maxOutputLength === "number"
        ? Math.min(Math.trunc(maxOutputLength), most)
        : maxOutputLength;
    const limit = expectInteger(whole, "options.maxOutputLength", 0, most);
    try {
      return callForBytes("decompress", { format, limit }, bytes);
    } catch (error) {
      const errno = Reflect.get(constants, Object(error).code ?? "");
      throw errno ? Object.assign(Object(error), { errno }) : error;
    }
  };
}

/** @type {Record<string, Codec>} */
const CODECS = {
  gzip: compressor("gzip"),
  deflate: compressor("zlib"),
  deflateRaw: compressor("raw"),
  gunzip: decompressor("gzip"),
  inflate: decompressor("zlib"),
  inflateRaw: decompressor("raw"),
  unzip: (bytes, options) => decompressor(bytes[0] === 0x1f ? "gzip" : "zlib")(bytes, options),
};

/** @type {Record<string, any>} */
export const zlib = {
  constants,
  /** @param {unknown} data */
  crc32: (data, initial = 0) =>
    callForHeader(
      "crc32",
      { initial: expectInteger(initial, "value", 0, 2 ** 32 - 1) },
      bytesOf(data),
    ),
};

for (const [name, codec] of Object.entries(CODECS)) {
  /** @param {unknown} data @param {Record<string, any>} [options] */
  const convert = (data, options = {}) => {
    const refused = ["dictionary", "info", "finishFlush"].find((option) => options[option]);
    if (refused) throw unavailable(`zlib's option ${refused}`);
    return asBuffer(codec(bytesOf(data, undefined, "buffer"), options));
  };

  /** @param {unknown} data @param {any[]} rest Options, which may be left out, and a callback. */
  const convertLater = (data, ...rest) => {
    const callback = rest.pop();
    expectFunction(callback, "callback");
    afterIo(() => {
      let result;
      try {
        result = convert(data, rest[0]);
      } catch (error) {
        return callback(error);
      }
      return callback(null, result);
    });
  };

  zlib[`${name}Sync`] = convert;
  zlib[name] = convertLater;
  zlib[`create${name[0].toUpperCase()}${name.slice(1)}`] = (/** @type {object} */ options) => {
    /** @type {Uint8Array[]} */
    const pieces = [];
    const transform = new stream.Transform({
      /** @param {Uint8Array} chunk @param {string} _ @param {() => void} done */
      transform(chunk, _, done) {
        pieces.push(new Uint8Array(chunk));
        done();
      },
      /** @param {Function} done */
      flush: (done) => convertLater(joinBytes(pieces.splice(0)), options, done),
    });
    return Object.assign(transform, { flush: unavailableFunction("Flushing a zlib stream") });
  };
}
