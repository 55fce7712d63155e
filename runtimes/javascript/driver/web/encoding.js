// `TextEncoder` and `TextDecoder`.

import { codedError, invalidType, unavailable } from "../errors/codes.js";
import { host } from "../host.js";
import { bytesOf, incompleteTail, joinBytes } from "../node/encodings.js";
import { tagClasses } from "../properties.js";
import { NO_HEADER, callForHeader } from "../services.js";

const MULTIBYTE = /^(gb|big5|euc|iso-2022|shift)/;

export class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(text = "") {
    return host.encodeUtf8(String(text));
  }

  /** @param {string} text @param {Uint8Array} target */
  encodeInto(text, target) {
    const fitting = host.encodeUtf8(text).subarray(0, target.length);
    const bytes = fitting.subarray(0, fitting.length - incompleteTail(fitting, "utf8"));
    target.set(bytes);
    return { read: host.decode(bytes, "utf-8", false).length, written: bytes.length };
  }
}

export class TextDecoder {
  /** @type {Uint8Array} */
  #pending = new Uint8Array(0);
  #started = false;

  /** @param {{ fatal?: boolean, ignoreBOM?: boolean }} [options] */
  constructor(label = "utf-8", options) {
    const encoding = callForHeader("encoding_name", NO_HEADER, String(label));
    if (!encoding)
      throw codedError(
        RangeError,
        "ERR_ENCODING_NOT_SUPPORTED",
        `The "${label}" encoding is not supported`,
      );
    this.encoding = encoding;
    this.fatal = Boolean(options?.fatal);
    this.ignoreBOM = Boolean(options?.ignoreBOM);
  }

  /** @param {unknown} [input] @param {{ stream?: boolean }} [options] */
  decode(input = new Uint8Array(0), options) {
    if (typeof input === "string")
      throw invalidType("input", "an instance of ArrayBuffer or ArrayBufferView", input);
    const { encoding } = this;
    const more = Boolean(options?.stream);
    if (more && MULTIBYTE.test(encoding))
      throw unavailable(`Decoding ${encoding} as a stream`, "decode it whole");
    const bytes =
      this.#pending.length > 0 ? joinBytes([this.#pending, bytesOf(input)]) : bytesOf(input);
    const whole = bytes.length - (more ? incompleteTail(bytes, encoding.replace("-", "")) : 0);
    const dropsMark = !this.#started && !this.ignoreBOM && encoding.startsWith("utf");
    this.#pending = bytes.slice(whole);
    this.#started = more && (this.#started || whole > 0);
    try {
      const text = host.decode(bytes.subarray(0, whole), encoding, this.fatal);
      return dropsMark && text.startsWith("\uFEFF") ? text.slice(1) : text;
    } catch (error) {
      const { code, message } = Object(error);
      throw code ? codedError(TypeError, code, message) : error;
    }
  }
}

tagClasses([TextEncoder, TextDecoder]);
