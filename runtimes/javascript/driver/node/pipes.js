// Streams on the ends of pipes. They wait in the event loop, and never in a read or a write.

import { host } from "../host.js";
import { nextTick } from "../loop.js";
import { unwatch, watch } from "../watchers.js";
import { asBuffer } from "./buffer.js";
import { joinBytes } from "./encodings.js";
import { CHUNK_SIZE, callError } from "./fs/descriptors.js";
import { stream } from "./stream.js";

/** @typedef {import("../watchers.js").Watcher} Watcher */
/** @typedef {(error?: unknown) => void} Done */

/** One end of a pipe, and the wait for it. */
export class PipeEnd {
  /** @type {Watcher | undefined} */
  #watcher;
  #referenced = true;

  /** @param {number} fd */
  constructor(fd) {
    this.fd = fd;
  }

  /** @param {boolean} referenced Whether waiting to read keeps the loop going. */
  setReferenced(referenced) {
    this.#referenced = referenced;
    if (this.#watcher?.kind === "read") this.#watcher.referenced = referenced;
  }

  /** @returns {boolean} Whether it was waiting. */
  cancel() {
    return unwatch(this.#watcher);
  }

  /** @param {(bytes: Uint8Array) => void} take Gets none at the end. @param {Done} fail */
  read(take, fail) {
    const ready = () => {
      let bytes;
      try {
        bytes = host.read(this.fd, CHUNK_SIZE, -1);
      } catch (error) {
        return fail(callError("read", error));
      }
      return take(bytes);
    };
    this.#watcher = watch("read", this.fd, ready, this.#referenced);
  }

  /** @param {any} readable Gets the next piece, or the end. */
  feed(readable) {
    this.read(
      (bytes) => readable.push(bytes.length > 0 ? asBuffer(bytes) : null),
      (error) => readable.destroy(error),
    );
  }

  /** @param {Uint8Array} bytes @param {Done} done */
  write(bytes, done) {
    let rest;
    try {
      rest = bytes.subarray(host.writeSome(this.fd, bytes));
    } catch (error) {
      return done(callError("write", error));
    }
    if (rest.length === 0) return done();
    this.#watcher = watch("write", this.fd, () => this.write(rest, done));
    return undefined;
  }
}

/**
 * Leaves what is in a pipe unread, until the stream is next asked for some.
 * @param {any} readable @param {PipeEnd} end
 */
export function stopReading(readable, end) {
  if (end.cancel()) readable._readableState.reading = false;
}

/** @param {PipeEnd} end The methods of a socket that scripts call on a pipe. */
export const referenceMethods = (end) => ({
  /** @this {unknown} */
  ref() {
    end.setReferenced(true);
    return this;
  },
  /** @this {unknown} */
  unref() {
    end.setReferenced(false);
    return this;
  },
});

/** @param {PipeEnd} end @param {(fd: number) => void} close */
const closing = (end, close) => (/** @type {unknown} */ error, /** @type {Done} */ done) => {
  end.cancel();
  close(end.fd);
  nextTick(() => done(error));
};

/** @param {PipeEnd} end @param {(fd: number) => void} close @returns {any} */
export function readablePipe(end, close) {
  const readable = new stream.Readable({
    highWaterMark: CHUNK_SIZE,
    read: () => end.feed(readable),
    destroy: closing(end, close),
  });
  // As in Node, it reads ahead before anyone listens.
  readable.read(0);
  return Object.assign(readable, { fd: end.fd }, referenceMethods(end));
}

/** @param {PipeEnd} end @param {(fd: number) => void} close @returns {any} */
export function writablePipe(end, close) {
  const writable = new stream.Writable({
    /** @param {Uint8Array} chunk @param {string} _ @param {Done} done */
    write: (chunk, _, done) => end.write(chunk, done),
    /** @param {{ chunk: Uint8Array }[]} chunks @param {Done} done */
    writev: (chunks, done) => end.write(joinBytes(chunks.map(({ chunk }) => chunk)), done),
    destroy: closing(end, close),
  });
  return Object.assign(writable, { fd: end.fd, readable: false }, referenceMethods(end));
}
