// `TextEncoder` and `TextDecoder`.

import { codedError, expectType, invalidType, unavailable } from "../errors/codes.js";
import { host } from "../host.js";
import { custom, inspect } from "../inspect/inspect.js";
import { bytesOf, incompleteTail, isAnyArrayBuffer, joinBytes } from "../node/encodings.js";
import { tagClasses } from "../properties.js";
import { NO_HEADER, callForHeader } from "../services.js";
import { invalidThis, listMembers } from "./search_params.js";

const MULTIBYTE = /^(gb|big5|euc|shift)/;
const LONGEST_CHARACTER = 4;
const NOTHING = new Uint8Array(0);

/** @param {unknown} options */
function expectOptions(options) {
  if (options !== undefined && options !== null && Object(options) !== options)
    throw invalidType("options", "of type object", options);
}

/** @param {Uint8Array} bytes @param {string} encoding @returns {number} How many can be decoded before more come. */
function completeLength(bytes, encoding) {
  if (encoding === "iso-2022-jp")
    throw unavailable(`Decoding ${encoding} as a stream`, "decode it whole");
  if (!MULTIBYTE.test(encoding))
    return bytes.length - incompleteTail(bytes, encoding.replace("-", ""));
  // In these a byte does not show its place in a character, but one that is cut short is malformed.
  for (let end = bytes.length; end > Math.max(bytes.length - LONGEST_CHARACTER, 0); end--)
    if (!host.decode(bytes.subarray(0, end), encoding, false).endsWith("\uFFFD")) return end;
  return 0;
}

export class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(text = "") {
    return host.encodeUtf8(`${text}`);
  }

  /** @param {string} text @param {Uint8Array} target */
  encodeInto(text, target) {
    expectType(text, "src", "string");
    if (!(target instanceof Uint8Array))
      throw invalidType("dest", "an instance of Uint8Array", target);
    const fitting = host.encodeUtf8(text).subarray(0, target.length);
    const bytes = fitting.subarray(0, fitting.length - incompleteTail(fitting, "utf8"));
    target.set(bytes);
    return { read: host.decode(bytes, "utf-8", false).length, written: bytes.length };
  }

  /** @param {number} depth @param {object} options */
  [custom](depth, options) {
    return depth < 0 ? this : inspect({ encoding: this.encoding }, options);
  }
}

export class TextDecoder {
  #settings;
  /** @type {Uint8Array} */
  #pending = NOTHING;
  #started = false;

  /** @param {{ fatal?: boolean, ignoreBOM?: boolean }} [options] */
  constructor(label = "utf-8", options) {
    expectOptions(options);
    /** @type {string} */
    const encoding = callForHeader("encoding_name", NO_HEADER, `${label}`);
    if (!encoding) {
      const message = `The "${label}" encoding is not supported`;
      throw codedError(RangeError, "ERR_ENCODING_NOT_SUPPORTED", message);
    }
    this.#settings = {
      encoding,
      fatal: Boolean(options?.fatal),
      ignoreBOM: Boolean(options?.ignoreBOM),
    };
  }

  /** @param {any} self */
  static #settingsOf(self) {
    if (Object(self) !== self || !(#settings in self)) throw invalidThis("TextDecoder");
    return self.#settings;
  }

  get encoding() {
    return TextDecoder.#settingsOf(this).encoding;
  }

  get fatal() {
    return TextDecoder.#settingsOf(this).fatal;
  }

  get ignoreBOM() {
    return TextDecoder.#settingsOf(this).ignoreBOM;
  }

  /** @param {unknown} [input] @param {{ stream?: boolean }} [options] */
  decode(input = NOTHING, options) {
    const { encoding, fatal, ignoreBOM } = TextDecoder.#settingsOf(this);
    if (!ArrayBuffer.isView(input) && !isAnyArrayBuffer(input))
      throw invalidType("input", "an instance of ArrayBuffer or ArrayBufferView", input);
    expectOptions(options);
    const more = Boolean(options?.stream);
    const bytes =
      this.#pending.length > 0 ? joinBytes([this.#pending, bytesOf(input)]) : bytesOf(input);
    const whole = more ? completeLength(bytes, encoding) : bytes.length;
    const dropsMark = !this.#started && !ignoreBOM && encoding.startsWith("utf");
    this.#pending = bytes.slice(whole);
    this.#started = more && (this.#started || whole > 0);
    try {
      const text = host.decode(bytes.subarray(0, whole), encoding, fatal);
      return dropsMark && text.startsWith("\uFEFF") ? text.slice(1) : text;
    } catch (error) {
      const { code, message } = Object(error);
      throw code ? codedError(TypeError, code, message) : error;
    }
  }

  /** @param {number} depth @param {object} options */
  [custom](depth, options) {
    return depth < 0 ? this : inspect(TextDecoder.#settingsOf(this), options);
  }
}

tagClasses([TextEncoder, TextDecoder]);
listMembers(TextEncoder.prototype, TextDecoder.prototype);
