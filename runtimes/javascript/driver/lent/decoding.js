// Undoes a `Content-Encoding`. It works only while it is being read, so unlike a zlib stream it has
// nothing under way that the end of a cell could drop.

import { constants } from "../node/zlib/constants.js";
import { Handle, LARGEST_OUTPUT } from "../node/zlib/handle.js";
import { brotliSettings, zlibSettings } from "../node/zlib/options.js";

/** @typedef {() => Promise<Uint8Array | undefined>} Read Gives nothing at the end. */

const MOST_CODINGS = 5;
const ZLIB_METHOD = 8;

const gzip = () => zlibSettings({}, "inflate", "gzip");

/** @type {Record<string, (firstByte: number) => import("../node/zlib/handle.js").Settings>} */
const CODINGS = {
  gzip,
  "x-gzip": gzip,
  // Some servers leave out zlib's wrapper.
  deflate: (first) => zlibSettings({}, "inflate", (first & 15) === ZLIB_METHOD ? "zlib" : "raw"),
  br: () => brotliSettings({}, "brotli_decompress"),
};

/** @param {Read} read @param {string} coding @returns {Read} */
function decoding(read, coding) {
  const finish = coding === "br" ? constants.BROTLI_OPERATION_FINISH : constants.Z_FINISH;
  /** @type {Handle | undefined} */
  let handle;
  /** @type {Uint8Array} */
  let input = new Uint8Array(0);
  let [hasMore, isAtEnd] = [false, false];
  return async () => {
    for (;;) {
      if (!hasMore) {
        if (isAtEnd) return undefined;
        const piece = await read();
        [input, isAtEnd] = [piece ?? new Uint8Array(0), !piece];
      }
      if (!handle && isAtEnd) return undefined;
      handle ??= new Handle(CODINGS[coding](input[0]), undefined, new Uint32Array(2));
      const step = handle.advance(input, isAtEnd ? finish : constants.Z_NO_FLUSH, LARGEST_OUTPUT);
      [input, hasMore] = [input.subarray(step.read), step.hasMore];
      if (step.output.length > 0) return step.output;
    }
  };
}

/** @param {Read} read @param {string} header @returns {Read} */
export function decoded(read, header) {
  const codings = header.split(",").map((coding) => coding.trim().toLowerCase());
  if (codings.length > MOST_CODINGS) {
    throw new Error(
      `too many content-encodings in response: ${codings.length}, maximum allowed is ${MOST_CODINGS}`,
    );
  }
  // As in Node, a body with an unknown coding is left as it came.
  return codings.every((coding) => Object.hasOwn(CODINGS, coding))
    ? codings.reduceRight(decoding, read)
    : read;
}
