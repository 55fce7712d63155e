// `fs.createReadStream` and `fs.createWriteStream`.

import { afterIo } from "../../loop.js";
import { unwatch, watch } from "../../watchers.js";
import { asBuffer } from "../buffer.js";
import { joinBytes } from "../encodings.js";
import { stream } from "../stream.js";
import {
  CHUNK_SIZE,
  close,
  descriptorOf,
  open,
  optionsOf,
  readSome,
  writeAll,
} from "./descriptors.js";

/** @typedef {(error?: unknown) => void} Done */

/** @type {WeakMap<object, import("../../watchers.js").Watcher>} The streams that wait for a pipe. */
const waiting = new WeakMap();

/** @param {any} readable @returns {typeof afterIo} Standard input may have nothing to give yet. */
const whenReadable = (readable) =>
  readable.fd === 0 ? (run) => void waiting.set(readable, watch("read", 0, run)) : afterIo;

/** @param {() => void} action @param {Done} done */
function later(action, done, when = afterIo) {
  when(() => {
    try {
      action();
    } catch (error) {
      return done(error);
    }
    return done();
  });
}

/**
 * The options that make a stream open and close its file.
 * @param {unknown} name
 * @param {Record<string, any>} options
 * @param {string} usualFlags
 */
function lifecycle(name, { fd, flags, mode, autoClose = true, emitClose, signal }, usualFlags) {
  return {
    autoDestroy: autoClose,
    emitClose,
    signal,
    /** @this {any} @param {Done} done */
    construct(done) {
      later(() => {
        this.fd = descriptorOf(fd ?? name) ?? open(name, flags ?? usualFlags, mode);
        this.pending = false;
        this.emit("open", this.fd);
        this.emit("ready");
      }, done);
    },
    /** @this {any} @param {unknown} error @param {Done} done */
    destroy(error, done) {
      unwatch(waiting.get(this));
      later(
        () => {
          if (typeof fd === "object" && fd !== null) fd.close();
          else if (this.fd > 2) close(this.fd);
          this.fd = null;
        },
        (failure) => done(error ?? failure),
      );
    },
  };
}

export class ReadStream extends stream.Readable {
  /** @param {unknown} name @param {unknown} [given] */
  constructor(name, given) {
    const options = optionsOf(given);
    const { encoding, highWaterMark = CHUNK_SIZE, start, end = Infinity } = options;
    super({
      ...lifecycle(name, options, "r"),
      encoding,
      highWaterMark,
      /** @this {any} @param {number} size */
      read(size) {
        /** @type {unknown} */
        let chunk;
        later(
          () => {
            if (this.destroyed) return;
            const at = (start ?? 0) + this.bytesRead;
            const bytes = readSome(
              this.fd,
              Math.max(Math.min(size, end + 1 - at), 0),
              start === undefined ? -1 : at,
            );
            this.bytesRead += bytes.length;
            chunk = bytes.length > 0 ? asBuffer(bytes) : null;
          },
          (error) => (error ? this.destroy(error) : this.destroyed || this.push(chunk)),
          whenReadable(this),
        );
      },
    });
    Object.assign(this, { path: name, fd: null, pending: true, bytesRead: 0 });
  }

  /** @param {Done} [done] */
  close(done) {
    if (done) stream.finished(this, done);
    this.destroy();
  }
}

export class WriteStream extends stream.Writable {
  /** @param {unknown} name @param {unknown} [given] */
  constructor(name, given) {
    const options = optionsOf(given);
    const { encoding, highWaterMark, start } = options;
    super({
      ...lifecycle(name, options, "w"),
      defaultEncoding: encoding ?? undefined,
      highWaterMark,
      /** @this {any} @param {{ chunk: Uint8Array }[]} chunks @param {Done} done */
      writev(chunks, done) {
        later(() => {
          const bytes = joinBytes(chunks.map(({ chunk }) => chunk));
          this.bytesWritten += writeAll(
            this.fd,
            bytes,
            start === undefined ? -1 : start + this.bytesWritten,
          );
        }, done);
      },
    });
    Object.assign(this, { path: name, fd: null, pending: true, bytesWritten: 0 });
  }

  /** @param {Done} [done] */
  close(done) {
    if (done) stream.finished(this, done);
    this.end();
  }
}
