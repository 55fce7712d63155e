// `zlib`: gzip, zlib, raw deflate and Brotli, as streams and as functions.

import { expectFunction, expectInteger, invalidType } from "../../errors/codes.js";
import { callForHeader } from "../../services.js";
import { asBuffer } from "../buffer.js";
import { bytesOf, isAnyArrayBuffer, joinBytes } from "../encodings.js";
import { classes, tooLarge } from "./classes.js";
import { codes, constants } from "./constants.js";

/** @param {unknown} data */
function inputOf(data) {
  if (typeof data === "string" || ArrayBuffer.isView(data) || isAnyArrayBuffer(data))
    return bytesOf(data);
  const expected = "of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer";
  throw invalidType("buffer", expected, data);
}

/** @param {any} Class @param {unknown} options */
function engineForOneUse(Class, options) {
  const engine = new Class(options);
  engine._handle.mayLast = false;
  return engine;
}

/** @param {any} engine @param {Uint8Array} buffer */
const resultOf = (engine, buffer) => (engine._info ? { buffer, engine } : buffer);

/** @param {any} Class @param {unknown} data @param {unknown} options */
function convert(Class, data, options) {
  const engine = engineForOneUse(Class, options);
  return resultOf(engine, engine._processChunk(inputOf(data), engine._finishFlushFlag));
}

/** @param {any} Class @param {unknown} data @param {any} options @param {any} callback */
function convertLater(Class, data, options, callback) {
  if (typeof options === "function") [options, callback] = [undefined, options];
  const engine = engineForOneUse(Class, options);
  expectFunction(callback, "callback");
  /** @type {Uint8Array[]} */
  const pieces = [];
  let length = 0;
  engine.on("data", (/** @type {Uint8Array} */ piece) => {
    pieces.push(piece);
    length += piece.length;
    if (length > engine._maxOutputLength) engine.destroy(tooLarge(engine._maxOutputLength));
  });
  engine.on("error", callback).on("end", () => {
    engine.close();
    callback(null, resultOf(engine, asBuffer(joinBytes(pieces.splice(0), length))));
  });
  engine.end(inputOf(data));
}

/** @type {Record<string, any>} */
export const zlib = {
  /** @param {unknown} data */
  crc32: (data, initial = 0) =>
    callForHeader(
      "crc32",
      { initial: expectInteger(initial, "value", 0, 2 ** 32 - 1) },
      bytesOf(data),
    ),
  ...classes,
};

for (const [name, Class] of Object.entries(classes)) {
  const verb = name[0].toLowerCase() + name.slice(1);
  /** @param {unknown} data @param {unknown} options @param {unknown} callback */
  zlib[verb] = (data, options, callback) => convertLater(Class, data, options, callback);
  /** @param {unknown} data @param {unknown} options */
  zlib[`${verb}Sync`] = (data, options) => convert(Class, data, options);
  /** @param {unknown} options */
  zlib[`create${name}`] = (options) => new Class(options);
}

Object.defineProperties(zlib, {
  constants: { value: constants, enumerable: true },
  codes: { value: codes, enumerable: true },
});
// Older code reads the constants from the module itself.
for (const [name, value] of Object.entries(constants))
  if (!name.startsWith("BROTLI")) Object.defineProperty(zlib, name, { value });
