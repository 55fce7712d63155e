// `FileHandle`, which `fs.promises.open` gives.

import { abortError, codedError, expectObject, expectType } from "../../errors/codes.js";
import { loadDriverFile } from "../../modules/lazy.js";
import { Buffer } from "../buffer.js";
import { EventEmitter } from "../events.js";
import { dataOf, expectFlags, optionsOf } from "./arguments.js";
import { CHUNK_SIZE } from "./descriptors.js";
import { fs } from "./fs.js";
import { promised } from "./later.js";

const USUAL_READ = 16 * 1024;

/** Keeps the file open, even past `close`, until the function that this gives is called. */
export const HOLD = Symbol("hold");

/** @param {any[]} args Those of `read` after the descriptor. @returns {any[]} A buffer, and the rest. */
export function withBuffer(args) {
  const [first] = args;
  if (ArrayBuffer.isView(first) || args.length > 1) return args;
  if (first !== undefined && first !== null) expectObject(first, "options");
  return [first?.buffer === undefined ? Buffer.alloc(USUAL_READ) : first.buffer, first];
}

/** @param {any} data */
export const isIterable = (data) =>
  typeof data === "object" &&
  !ArrayBuffer.isView(data) &&
  Boolean(data?.[Symbol.iterator] || data?.[Symbol.asyncIterator]);

/** @param {any} [signal] */
export function expectNotAborted(signal) {
  if (signal?.aborted) throw abortError(signal.reason);
}

export class FileHandle extends EventEmitter {
  #fd;
  #holds = 0;
  #isStreamed = false;
  /** @type {PromiseWithResolvers<void> | undefined} */
  #closing;

  /** @param {number} fd */
  constructor(fd) {
    super();
    this.#fd = fd;
    this.close = this.close.bind(this);
  }

  get fd() {
    return this.#fd;
  }

  /** @param {string} name An operation on a descriptor. @param {any[]} args */
  async #call(name, ...args) {
    if (this.#fd < 0)
      throw Object.assign(new Error("file closed"), { code: "EBADF", syscall: name });
    if (!args.at(-1)?.signal) return promised(name, this.#fd, ...args);
    // With a signal the work is done later, and the descriptor must still be this file's.
    const release = this[HOLD]();
    return promised(name, this.#fd, ...args).finally(release);
  }

  [HOLD]() {
    this.#holds++;
    return () => {
      this.#holds--;
      this.#closeIfFree();
    };
  }

  #closeIfFree() {
    if (!this.#closing || this.#holds > 0 || this.#fd < 0) return;
    this.#closing.resolve(promised("close", this.#fd));
    this.#fd = -1;
  }

  /** @returns {Promise<void>} */
  close() {
    if (this.#closing) return this.#fd < 0 ? Promise.resolve() : this.#closing.promise;
    const { promise } = (this.#closing = Promise.withResolvers());
    this.#closeIfFree();
    this.emit("close");
    return promise;
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }

  /** @param {any[]} args */
  async read(...args) {
    const [buffer, ...rest] = ArrayBuffer.isView(args[0]) ? args : withBuffer(args.slice(0, 1));
    // Unlike `fs.read`, it takes an offset alone.
    const range = typeof rest[0] === "number" ? [rest[0], rest[1], rest[2]] : rest;
    return { __proto__: null, bytesRead: await this.#call("read", buffer, ...range), buffer };
  }

  /** @param {unknown} buffers @param {unknown} [position] */
  async readv(buffers, position) {
    return { __proto__: null, bytesRead: await this.#call("readv", buffers, position), buffers };
  }

  /** @param {unknown} buffer @param {any[]} rest */
  async write(buffer, ...rest) {
    return { __proto__: null, bytesWritten: await this.#call("write", buffer, ...rest), buffer };
  }

  /** @param {unknown} buffers @param {unknown} [position] */
  async writev(buffers, position) {
    return {
      __proto__: null,
      bytesWritten: await this.#call("writev", buffers, position),
      buffers,
    };
  }

  /** @param {any} data It may also be an iterable or a stream. @param {unknown} [options] */
  async writeFile(data, options) {
    if (!isIterable(data)) return this.#call("writeFile", data, options);
    const { encoding, signal, flush } = optionsOf(options);
    expectFlags({ flush: flush ?? undefined }, "flush");
    expectNotAborted(signal);
    const release = this[HOLD]();
    try {
      for await (const piece of data) {
        expectNotAborted(signal);
        await this.#call(
          "write",
          ArrayBuffer.isView(piece) ? dataOf(piece) : Buffer.from(piece, encoding),
        );
        expectNotAborted(signal);
      }
      return flush ? await this.#call("fsync") : undefined;
    } finally {
      release();
    }
  }

  /** @param {unknown} data @param {unknown} [options] */
  appendFile(data, options) {
    return this.writeFile(data, options);
  }

  /** @param {object} [options] */
  createReadStream(options) {
    return new fs.ReadStream(undefined, { ...options, fd: this });
  }

  /** @param {object} [options] */
  createWriteStream(options) {
    return new fs.WriteStream(undefined, { ...options, fd: this });
  }

  /** @param {object} [options] */
  readLines(options) {
    const input = this.createReadStream(options);
    return loadDriverFile("node/readline/readline.js").readline.createInterface({
      input,
      crlfDelay: Infinity,
    });
  }

  /** @param {{ type?: string }} [options] */
  readableWebStream(options = {}) {
    const state =
      this.#fd < 0 ? "closed" : this.#closing ? "closing" : this.#isStreamed && "locked";
    if (state)
      throw codedError(Error, "ERR_INVALID_STATE", `Invalid state: The FileHandle is ${state}`);
    if (options.type !== undefined) expectType(options.type, "options.type", "string");
    this.#isStreamed = true;
    const isBytes = options.type === "bytes";
    /** @type {any} */
    let source;
    const end = () => {
      const controller = source;
      source = undefined;
      controller?.close();
      controller?.byobRequest?.respond(0);
    };
    this.once("close", end);
    return new (Reflect.get(globalThis, "ReadableStream"))({
      type: isBytes ? "bytes" : undefined,
      start: (/** @type {unknown} */ controller) => void (source = controller),
      cancel: () => void (source = undefined),
      pull: async () => {
        const { bytesRead, buffer } = await this.read(new Uint8Array(CHUNK_SIZE));
        const piece = buffer.slice(0, bytesRead);
        if (bytesRead === 0) end();
        else source?.enqueue(isBytes ? piece : piece.buffer);
      },
    });
  }

  static {
    const operations = {
      chmod: "fchmod",
      chown: "fchown",
      datasync: "fdatasync",
      readFile: "readFile",
      stat: "fstat",
      sync: "fsync",
      truncate: "ftruncate",
      utimes: "futimes",
    };
    for (const [method, operation] of Object.entries(operations)) {
      Object.defineProperty(this.prototype, method, {
        /** @this {FileHandle} @param {any[]} args */
        value(...args) {
          return this.#call(operation, ...args);
        },
        writable: true,
        configurable: true,
      });
    }
  }
}
