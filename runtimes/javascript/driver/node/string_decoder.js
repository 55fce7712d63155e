// `string_decoder`.

import { defineHidden } from "../properties.js";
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
    const bytes = joinBytes([this.pending, bytesOf(chunk)]);
    const whole = bytes.length - incompleteTail(bytes, this.encoding);
    this.pending = bytes.slice(whole);
    return encodingOf(this.encoding).decode(bytes.subarray(0, whole));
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
