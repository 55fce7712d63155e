// How the functions of `crypto` take their arguments, and the errors that OpenSSL gives them.

import { expectFunction, invalidType, invalidValue } from "../../errors/codes.js";
import { afterIo } from "../../loop.js";
import { asBuffer } from "../buffer.js";
import { bytesOf, findEncoding, isAnyArrayBuffer } from "../encodings.js";

export const LARGEST_INT32 = 2 ** 31 - 1;
export const NO_BYTES = new Uint8Array(0);
export const BINARY = "an instance of ArrayBuffer, Buffer, TypedArray, or DataView";

/** @param {unknown} value */
export const isBinary = (value) => ArrayBuffer.isView(value) || isAnyArrayBuffer(value);

/** A password, a salt or the like. @param {unknown} value @param {string} name @param {unknown} [encoding] */
export function bytesArgument(value, name, encoding) {
  if (typeof value !== "string" && !isBinary(value))
    throw invalidType(name, `of type string or ${BINARY}`, value);
  return bytesOf(value, encoding === "buffer" ? undefined : encoding);
}

/** What `update` takes. As in Node, an unknown encoding means UTF-8. @param {unknown} data @param {unknown} [label] */
export function inputBytes(data, label) {
  if (ArrayBuffer.isView(data)) return bytesOf(data);
  if (typeof data !== "string") {
    const expected = "of type string or an instance of Buffer, TypedArray, or DataView";
    throw invalidType("data", expected, data);
  }
  const encoding = label ? findEncoding(label)?.name : undefined;
  if (encoding === "hex" && data.length % 2)
    throw invalidValue("encoding", label, `is invalid for data of length ${data.length}`);
  return bytesOf(data, encoding);
}

/** @param {Uint8Array} bytes @param {unknown} label Unless it names an encoding, a Buffer is given. */
export const encoded = (bytes, label) => findEncoding(label)?.decode(bytes) ?? asBuffer(bytes);

/** @param {Uint8Array} bytes @returns {ArrayBuffer} One that holds just those bytes. */
export const arrayBufferOf = (bytes) =>
  /** @type {ArrayBuffer} */ (
    bytes.length === bytes.buffer.byteLength ? bytes.buffer : bytes.slice().buffer
  );

/** @param {string} number @param {string} library @param {string} reason @param {string} code */
export const opensslError = (number, library, reason, code) =>
  Object.assign(new Error(`error:${number}:${library}::${reason}`), { library, reason, code });

/** @param {string} number @param {string} reason */
export function providerError(number, reason) {
  const code = `ERR_OSSL_${reason.toUpperCase().replaceAll(" ", "_")}`;
  return opensslError(number, "Provider routines", reason, code);
}

/**
 * Does `work` now, on the arguments as they are now, and tells `callback` later how it went.
 * @param {any} callback
 * @param {() => unknown} work
 */
export function callBack(callback, work) {
  expectFunction(callback, "callback");
  try {
    const result = work();
    afterIo(() => callback(null, result));
  } catch (error) {
    afterIo(() => callback(error));
  }
}

/**
 * The two forms of a function: one that gives its result, and one that ends with a callback.
 * @param {(...args: any[]) => () => unknown} prepare Checks the arguments, and gives the work.
 */
export const bothForms = (prepare) => [
  (/** @type {unknown[]} */ ...args) => prepare(...args)(),
  (/** @type {unknown[]} */ ...args) => {
    const callback = typeof args.at(-1) === "function" ? args.pop() : undefined;
    callBack(callback, prepare(...args));
  },
];

/** @param {Uint8Array} left @param {Uint8Array} right */
export const areSame = (left, right) =>
  left.length === right.length &&
  left.reduce((difference, byte, at) => difference | (byte ^ right[at]), 0) === 0;
