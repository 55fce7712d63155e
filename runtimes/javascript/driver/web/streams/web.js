// `stream/web`: the standard's classes, and the transforms of text and of compression.

import { invalidType, invalidValue } from "../../errors/codes.js";
import { loadBuiltin } from "../../modules/builtins.js";
import { bytesOf, isAnyArrayBuffer } from "../../node/encodings.js";
import { tagClasses } from "../../properties.js";
import { TextDecoder, TextEncoder } from "../encoding.js";
import { showAs } from "../showing.js";
import { duplexToWeb } from "./adapters.js";
import { standard } from "./standard.js";

/** A readable and a writable end, as `pipeThrough` takes them. */
class Pair {
  #ends;

  /** @param {{ readable: any, writable: any }} ends */
  constructor(ends) {
    this.#ends = ends;
  }

  get readable() {
    return this.#ends.readable;
  }

  get writable() {
    return this.#ends.writable;
  }
}

/**
 * @param {(chunk: unknown) => ArrayLike<unknown>} convert
 * @param {() => ArrayLike<unknown>} finish Gives what was held back. Nothing empty is passed on.
 */
function converting(convert, finish) {
  /** @param {any} controller @param {ArrayLike<unknown>} result */
  const pass = (controller, result) => void (result.length > 0 && controller.enqueue(result));
  return new standard.TransformStream({
    /** @param {unknown} chunk @param {unknown} controller */
    transform: (chunk, controller) => pass(controller, convert(chunk)),
    /** @param {unknown} controller */
    flush: (controller) => pass(controller, finish()),
  });
}

export class TextEncoderStream extends Pair {
  constructor() {
    const encoder = new TextEncoder();
    /** The first half of a surrogate pair, whose second may begin the next chunk. */
    let half = "";
    /** @param {unknown} chunk */
    function encode(chunk) {
      const text = `${half}${chunk}`;
      half = (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800 ? text.slice(-1) : "";
      return encoder.encode(text.slice(0, text.length - half.length));
    }
    super(converting(encode, () => encoder.encode(half)));
  }

  get encoding() {
    return this.readable && "utf-8";
  }
}

export class TextDecoderStream extends Pair {
  #decoder;

  /** @param {string} [label] @param {{ fatal?: boolean, ignoreBOM?: boolean }} [options] */
  constructor(label, options) {
    const decoder = new TextDecoder(label, options);
    const decode = (/** @type {any} */ chunk) => decoder.decode(chunk, { stream: true });
    super(converting(decode, () => decoder.decode()));
    this.#decoder = decoder;
  }

  get encoding() {
    return this.#decoder.encoding;
  }

  get fatal() {
    return this.#decoder.fatal;
  }

  get ignoreBOM() {
    return this.#decoder.ignoreBOM;
  }
}

/** Each format's classes in `zlib`. */
const FORMATS = new Map([
  ["deflate", ["Deflate", "Inflate"]],
  ["deflate-raw", ["DeflateRaw", "InflateRaw"]],
  ["gzip", ["Gzip", "Gunzip"]],
]);

/** @param {string} format @param {0 | 1} direction */
function overZlib(format, direction) {
  const name = FORMATS.get(format)?.[direction];
  if (!name) throw invalidValue("format", format);
  const engine = new (loadBuiltin("zlib")[name])();
  const write = engine.write.bind(engine);
  // The standard takes any buffer or view, where a stream of Node's takes only bytes.
  engine.write = (/** @type {unknown} */ chunk) => {
    if (typeof chunk === "string" || ArrayBuffer.isView(chunk) || isAnyArrayBuffer(chunk))
      return write(bytesOf(chunk));
    engine.destroy(invalidType("chunk", "an instance of ArrayBuffer or ArrayBufferView", chunk));
    return false;
  };
  return duplexToWeb(engine);
}

export class CompressionStream extends Pair {
  /** @param {string} format */
  constructor(format) {
    super(overZlib(format, 0));
  }
}

export class DecompressionStream extends Pair {
  /** @param {string} format */
  constructor(format) {
    super(overZlib(format, 1));
  }
}

const transforms = { TextEncoderStream, TextDecoderStream, CompressionStream, DecompressionStream };
tagClasses(Object.values(transforms));
for (const Class of Object.values(transforms)) {
  const names = ["encoding", "fatal", "ignoreBOM", "readable", "writable"];
  const shown = names.filter((name) => name in Class.prototype);
  showAs(Class, (pair) => Object.fromEntries(shown.map((name) => [name, pair[name]])));
}

export const web = { ...standard, ...transforms };

export const {
  ByteLengthQueuingStrategy,
  CountQueuingStrategy,
  ReadableByteStreamController,
  ReadableStream,
  ReadableStreamBYOBReader,
  ReadableStreamBYOBRequest,
  ReadableStreamDefaultController,
  ReadableStreamDefaultReader,
  TransformStream,
  TransformStreamDefaultController,
  WritableStream,
  WritableStreamDefaultController,
  WritableStreamDefaultWriter,
} = standard;
