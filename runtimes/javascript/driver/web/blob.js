// `Blob` and `File`, blobs that stand for files, and the URLs that stand for blobs.

import {
  codedError,
  expectArguments,
  expectObject,
  expectType,
  invalidType,
  invalidValue,
} from "../errors/codes.js";
import { host } from "../host.js";
import { loadBuiltin } from "../modules/builtins.js";
import { loadDriverFile } from "../modules/lazy.js";
import { bytesOf, isAnyArrayBuffer, joinBytes } from "../node/encodings.js";
import { tagClasses } from "../properties.js";
import { CLONE } from "./clone.js";
import { domException } from "./events.js";
import { showAs } from "./showing.js";

// A blob's stream reads a file in pieces of this size.
const FILE_PIECE = 64 << 10;

/** A range of a file, which must not change while a blob stands for it. */
class FileRange {
  /** @param {{ path: unknown, size: number, mtimeMs: number }} file @param {number} start @param {number} length */
  constructor(file, start, length) {
    this.file = file;
    this.start = start;
    this.length = length;
  }

  /** @param {number} start @param {number} end */
  subarray(start, end) {
    return new FileRange(this.file, this.start + start, Math.min(end, this.length) - start);
  }

  read() {
    const fs = loadBuiltin("fs");
    const { path, size, mtimeMs } = this.file;
    const now = fs.statSync(path, { throwIfNoEntry: false });
    if (now?.size !== size || now.mtimeMs !== mtimeMs)
      throw domException("The blob could not be read", "NotReadableError");
    const [bytes, fd] = [new Uint8Array(this.length), fs.openSync(path)];
    try {
      for (let done = 0, count = 1; done < bytes.length && count > 0; done += count)
        count = fs.readSync(fd, bytes, done, bytes.length - done, this.start + done);
    } finally {
      fs.closeSync(fd);
    }
    return bytes;
  }
}

/** @typedef {Uint8Array | FileRange} Part Never changed, so blobs share them. */

/** @type {WeakMap<object, { parts: Part[], size: number, type: string }>} */
const contents = new WeakMap();

/** @param {object} blob */
function contentOf(blob) {
  const content = contents.get(blob);
  if (content) return content;
  throw codedError(TypeError, "ERR_INVALID_THIS", 'Value of "this" must be of type Blob');
}

/** @template {object} T @param {T} blob @param {Part[]} parts @param {unknown} type */
function fill(blob, parts, type) {
  const size = parts.reduce((total, part) => total + part.length, 0);
  const label = `${type}`;
  contents.set(blob, { parts, size, type: /[^ -~]/.test(label) ? "" : label.toLowerCase() });
  return blob;
}

/** @param {any} source @param {string} endings @returns {Part[]} */
function partsOf(source, endings) {
  if (contents.has(source)) return contentOf(source).parts;
  if (ArrayBuffer.isView(source) || isAnyArrayBuffer(source)) return [bytesOf(source).slice()];
  const text = `${source}`;
  return [host.encodeUtf8(endings === "native" ? text.replaceAll("\r\n", "\n") : text)];
}

/** @param {Blob} blob @returns {Uint8Array} A copy of all of it. */
const readAll = (blob) =>
  joinBytes(contentOf(blob).parts.map((part) => (part instanceof FileRange ? part.read() : part)));

/** @param {Part[]} parts @returns {Generator<Uint8Array>} Copies, which a reader may take over. */
function* chunksOf(parts) {
  for (const part of parts) {
    if (part instanceof FileRange) {
      // Even an empty file is read, to see that it has not changed.
      for (let at = 0; at === 0 || at < part.length; at += FILE_PIECE)
        yield part.subarray(at, at + FILE_PIECE).read();
    } else if (part.length > 0) yield part.slice();
  }
}

export class Blob {
  /** @param {any} [sources] @param {{ type?: unknown, endings?: unknown } | null} [options] */
  constructor(sources = [], options = undefined) {
    if (typeof sources !== "object" || typeof sources?.[Symbol.iterator] !== "function")
      throw invalidType("sources", "a sequence", sources);
    if (options !== undefined && options !== null && Object(options) !== options)
      throw invalidType("options", "a dictionary", options);
    const endings = `${options?.endings ?? "transparent"}`;
    if (endings !== "transparent" && endings !== "native")
      throw invalidValue("options.endings", endings);
    const parts = Array.from(sources, (source) => partsOf(source, endings)).flat();
    const { type = "" } = options ?? {};
    fill(this, parts, type);
  }

  get size() {
    return contentOf(this).size;
  }

  get type() {
    return contentOf(this).type;
  }

  slice(start = 0, end = Infinity, type = "") {
    const { parts, size } = contentOf(this);
    let [from, to] = [start, end].map((given) => {
      const index = Math.trunc(given) || 0;
      return index < 0 ? Math.max(size + index, 0) : Math.min(index, size);
    });
    const kept = [];
    for (const part of parts) {
      const first = Math.max(from, 0);
      if (first < to && first < part.length) kept.push(part.subarray(first, to));
      [from, to] = [from - part.length, to - part.length];
    }
    return fill(new Blob(), kept, type);
  }

  async arrayBuffer() {
    return readAll(this).buffer;
  }

  async bytes() {
    return readAll(this);
  }

  async text() {
    return host.decode(readAll(this), "utf-8", false).replace(/^\uFEFF/, "");
  }

  stream() {
    const chunks = chunksOf(contentOf(this).parts);
    /** @param {any} controller @returns {void} */
    function pull(controller) {
      const { done, value } = chunks.next();
      if (!done && value.length === 0) return pull(controller);
      if (!done) return controller.enqueue(value);
      controller.close();
      return controller.byobRequest?.respond(0);
    }
    return new (loadDriverFile("web/streams/web.js").ReadableStream)({ type: "bytes", pull });
  }

  [CLONE]() {
    const { parts, type } = contentOf(this);
    if (parts.some((part) => part instanceof FileRange)) {
      const message = "Invalid state: File-backed Blobs are not cloneable";
      throw codedError(TypeError, "ERR_INVALID_STATE", message);
    }
    return fill(new Blob(), parts, type);
  }
}

export class File extends Blob {
  #name;
  #lastModified;

  /** @param {unknown} sources @param {unknown} name @param {any} [options] */
  constructor(sources, name, options = undefined) {
    expectArguments(arguments.length, "fileBits", "fileName");
    super(sources, options);
    const { lastModified = Date.now() } = options ?? {};
    this.#name = `${name}`.toWellFormed();
    this.#lastModified = +lastModified || 0;
  }

  get name() {
    return this.#name;
  }

  get lastModified() {
    return this.#lastModified;
  }
}

tagClasses([Blob, File]);
showAs(Blob, ({ size, type }) => ({ size, type }));
showAs(File, ({ size, type, name, lastModified }) => ({ size, type, name, lastModified }));
for (const { prototype } of [Blob, File]) {
  for (const name of Object.getOwnPropertyNames(prototype))
    if (name !== "constructor") Object.defineProperty(prototype, name, { enumerable: true });
}

/** `fs.openAsBlob`. @param {unknown} file @param {{ type?: string }} [options] */
export function openAsBlob(file, options = {}) {
  expectObject(options, "options");
  const type = options.type || "";
  expectType(type, "options.type", "string");
  const fs = loadBuiltin("fs");
  const path = fs.realpathSync(file, "buffer");
  const { size, mtimeMs } = fs.statSync(path);
  return Promise.resolve(fill(new Blob(), [new FileRange({ path, size, mtimeMs }, 0, size)], type));
}

/** @type {Map<string, Blob>} */
const objectUrls = new Map();

/** @param {any} blob */
export function createObjectURL(blob) {
  if (!contents.has(blob)) throw invalidType("obj", "an instance of Blob", blob);
  const url = `blob:nodedata:${loadBuiltin("crypto").randomUUID()}`;
  objectUrls.set(url, blob);
  return url;
}

/** @param {unknown} url */
export function revokeObjectURL(url) {
  expectArguments(arguments.length, "url");
  objectUrls.delete(`${url}`);
}

/** @param {unknown} url */
export function resolveObjectURL(url) {
  const blob = objectUrls.get(`${url}`.replace(/[?#].*/s, ""));
  return blob?.slice(0, blob.size, blob.type);
}
