// `fs.ReadStream` and `fs.WriteStream`.
//
// Packages such as graceful-fs call them without `new`, replace their `open`, and replace the
// functions of `fs` under them. So they are plain functions, and do all their work through `fs`.

import { codedError, expectFunction, expectInteger, outOfRange } from "../../errors/codes.js";
import { nextTick } from "../../loop.js";
import { watch } from "../../watchers.js";
import { Buffer } from "../buffer.js";
import { stream } from "../stream.js";
import { MAX_SAFE_INTEGER, expectFlags } from "./arguments.js";
import { CHUNK_SIZE } from "./descriptors.js";
import { mayWait } from "./later.js";
import { INNER, attach, busyUntil, derive } from "./stream_file.js";

/** @typedef {import("./stream_file.js").Done} Done */

/** @this {any} @param {unknown} path @param {unknown} [given] @returns {any} */
export function ReadStream(path, given) {
  if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [path, given]);
  const options = attach(this, path, given, "r");
  const { start = 0, end = Infinity, highWaterMark = CHUNK_SIZE } = options;
  expectFunction(Reflect.get(this, INNER).fs.read, "options.fs.read");
  if (end !== Infinity) expectInteger(end, "end", 0, MAX_SAFE_INTEGER);
  if (start > end) throw outOfRange("start", `<= "end" (here: ${end})`, start);
  Object.assign(this, { end, bytesRead: 0 });
  stream.Readable.call(this, { ...options, highWaterMark });
  return this;
}

derive(ReadStream, stream.Readable, "_readableState", {
  /** @this {any} @param {number} most */
  _read(most) {
    const size = Math.min(most, this.end + 1 - (this.pos ?? this.bytesRead));
    if (size <= 0) return void this.push(null);
    const buffer = Buffer.allocUnsafeSlow(size);
    /** @type {Done} */
    const take = (error, count) => {
      if (this.destroyed) return;
      if (error && this.autoClose) this.destroy(error);
      else if (error) this.emit("error", error);
      else if (count > 0) {
        if (this.pos !== undefined) this.pos += count;
        this.bytesRead += count;
        // A copy, so that a short piece does not keep the whole buffer in memory.
        this.push(count === size ? buffer : Buffer.from(buffer.subarray(0, count)));
      } else this.push(null);
    };
    const read = () =>
      this[INNER].fs.read(this.fd, buffer, 0, size, this.pos, busyUntil(this, take));
    // A read that has begun must end before the stream can, so it begins only when there is input.
    if (!mayWait(this.fd)) return read();
    this[INNER].watcher = watch("read", this.fd, read);
    return undefined;
  },

  /** @this {any} @param {Done} [done] */
  close(done) {
    if (typeof done === "function") stream.finished(this, done);
    this.destroy();
  },
});

/** @this {any} @param {unknown} path @param {unknown} [given] @returns {any} */
export function WriteStream(path, given) {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [path, given]);
  const options = attach(this, path, given, "w");
  const { flush, encoding } = options;
  const { fs } = Object.assign(Reflect.get(this, INNER), { flush });
  if (fs.write || !fs.writev) expectFunction(fs.write, "options.fs.write");
  if (fs.writev) expectFunction(fs.writev, "options.fs.writev");
  expectFlags({ flush: flush ?? undefined }, "flush");
  if (flush) expectFunction(fs.fsync, "options.fs.fsync");
  Object.assign(
    this,
    { bytesWritten: 0 },
    !fs.write && { _write: null },
    !fs.writev && { _writev: null },
  );
  stream.Writable.call(this, { ...options, decodeStrings: true });
  if (encoding) Reflect.get(this, "setDefaultEncoding").call(this, encoding);
  return this;
}

/** How many times a write that makes no progress is tried. */
const MOST_TRIES = 5;

/**
 * Writes all of `pieces`, though each call may take only a part.
 * @param {any} self @param {"write" | "writev"} method @param {Uint8Array[]} pieces @param {Done} done
 */
function writePieces(self, method, pieces, done, tries = 1) {
  const size = pieces.reduce((total, piece) => total + piece.length, 0);
  const data = method === "write" ? [pieces[0], 0, size] : [pieces];
  /** @type {Done} */
  function report(error, written) {
    if (error && error.code !== "EAGAIN") return done(error);
    if (self.destroyed)
      return done(
        codedError(
          Error,
          "ERR_STREAM_DESTROYED",
          `Cannot call ${method} after a stream was destroyed`,
        ),
      );
    const count = error ? 0 : written;
    self.bytesWritten += count;
    if (self.pos !== undefined) self.pos += count;
    if (!(count < size)) return done();
    if (count === 0 && tries > MOST_TRIES)
      return done(codedError(Error, "ERR_SYSTEM_ERROR", `${method} failed`));
    return writePieces(
      self,
      method,
      [Buffer.concat(pieces).subarray(count)],
      done,
      count ? 1 : tries + 1,
    );
  }
  self[INNER].fs[method](self.fd, ...data, self.pos, report);
}

derive(WriteStream, stream.Writable, "_writableState", {
  /** @this {any} @param {Uint8Array} chunk @param {string} _ @param {Done} done */
  _write(chunk, _, done) {
    writePieces(this, "write", [chunk], busyUntil(this, done));
  },

  /** @this {any} @param {{ chunk: Uint8Array }[]} chunks @param {Done} done */
  _writev(chunks, done) {
    writePieces(
      this,
      "writev",
      chunks.map(({ chunk }) => chunk),
      busyUntil(this, done),
    );
  },

  /** @this {any} @param {() => void} [done] */
  close(done) {
    if (done && this.closed) return nextTick(done);
    if (done) this.on("close", done);
    if (!this.autoClose) this.on("finish", this.destroy);
    return void this.end();
  },

  destroySoon: stream.Writable.prototype.end,
});
