// `string_decoder`.

import { codedError, invalidType } from "../errors/codes.js";
import { defineHidden } from "../properties.js";
import { asBuffer } from "./buffer.js";
import { bytesOf, encodingOf, incompleteTail, joinBytes } from "./encodings.js";

/**
 * A function and not a class, since older packages inherit from it with `call`.
 * @this {any}
 * @param {string} [encoding]
 */
export function StringDecoder(encoding) {
  this.encoding = encodingOf(encoding).name;
  defineHidden(this, { pending: new Uint8Array(0) });
}

Object.assign(StringDecoder.prototype, {
  /** @this {any} @param {unknown} chunk */
  write(chunk) {
    if (typeof chunk === "string") return chunk;
    if (!ArrayBuffer.isView(chunk))
      throw invalidType("buf", "an instance of Buffer, TypedArray, or DataView", chunk);
    if (!this.pending)
      throw codedError(
        TypeError,
        "ERR_INVALID_THIS",
        'Value of "this" must be of type StringDecoder',
      );
    const bytes =
      this.pending.length > 0 ? joinBytes([this.pending, bytesOf(chunk)]) : bytesOf(chunk);
    const tail = incompleteTail(bytes, this.encoding);
    // Node does not look behind an odd byte for half a surrogate pair, unless that was held already.
    const wasHeld = this.pending.length > 0 && bytes.length === 3;
    const whole = bytes.length - (this.encoding === "utf16le" && tail === 3 && !wasHeld ? 1 : tail);
    this.pending = bytes.slice(whole);
    return encodingOf(this.encoding).decode(bytes.subarray(0, whole));
  },
  /** @this {any} @param {Uint8Array} chunk @param {number} offset */
  text(chunk, offset) {
    this.pending = new Uint8Array(0);
    return this.write(chunk.subarray(offset));
  },
  /** @this {any} @param {unknown} [chunk] */
  end(chunk) {
    const text =
      (chunk === undefined ? "" : this.write(chunk)) +
      encodingOf(this.encoding).decode(this.pending);
    this.pending = new Uint8Array(0);
    return text;
  },
});

/** @param {{ encoding: string, pending: Uint8Array }} decoder The size of the unfinished character. */
function totalOf({ encoding, pending }) {
  if (pending.length === 0) return 0;
  if (encoding === "utf8") return Math.clz32(~(pending[0] << 24));
  if (encoding === "utf16le") return pending.length === 1 ? 2 : 4;
  return 3;
}

Object.defineProperties(StringDecoder.prototype, {
  lastChar: {
    get() {
      return asBuffer(joinBytes([this.pending], 4));
    },
  },
  lastNeed: {
    get() {
      return totalOf(this) - this.pending.length;
    },
  },
  lastTotal: {
    get() {
      return totalOf(this);
    },
  },
});
