// `fs.ReadStream` and `fs.WriteStream`.
//
// Packages such as graceful-fs call them without `new`, replace their `open`, and replace the
// functions of `fs` under them. So they are plain functions, and do all their work through `fs`.

import { codedError, expectFunction, expectInteger } from "../../errors/codes.js";
import { invalidType, outOfRange } from "../../errors/codes.js";
import { nextTick } from "../../loop.js";
import { unwatch, watch } from "../../watchers.js";
import { Buffer } from "../buffer.js";
import { fileURLToPath, isUrl } from "../file_urls.js";
import { stream } from "../stream.js";
import { MAX_SAFE_INTEGER, checkedFd, expectFlags, optionsOf } from "./arguments.js";
import { CHUNK_SIZE } from "./descriptors.js";
import { fs as usualFs } from "./fs.js";
import { FileHandle, HOLD } from "./handle.js";
import { mayWait } from "./later.js";
import { nameOf } from "./names.js";
import { warnOnce } from "./warnings.js";

/** @typedef {(error?: any, ...results: any[]) => void} Done */

/**
 * @typedef {object} Inner
 * @property {any} fs What does the work.
 * @property {boolean} [flush]
 * @property {boolean} [isBusy] Whether a read or a write has yet to report.
 * @property {Done} [whenIdle]
 * @property {import("../../watchers.js").Watcher} [watcher] The wait for input.
 */

const INNER = Symbol("inner");

/** @param {FileHandle} handle @returns {object} What stands in for `fs`. */
function throughHandle(handle) {
  const release = handle[HOLD]();
  /** @param {string} method @param {string} [count] The part of its result that is reported. */
  const calling =
    (method, count) =>
    (/** @type {unknown} */ _, /** @type {any[]} */ ...args) => {
      const done = args.pop();
      if (method === "close") release();
      Reflect.get(handle, method)
        .apply(handle, args)
        .then((/** @type {any} */ result) => done(null, count && result[count], args[0]), done);
    };
  return {
    read: calling("read", "bytesRead"),
    write: calling("write", "bytesWritten"),
    writev: calling("writev", "bytesWritten"),
    fsync: calling("sync"),
    close: calling("close"),
  };
}

/**
 * Gives a stream its file, and gives the options for its base class.
 * @param {any} self @param {any} path @param {unknown} given @param {string} usualFlags
 * @returns {Record<string, any>}
 */
function attach(self, path, given, usualFlags) {
  /** @type {Record<string, any>} */
  const options = {};
  const checked = optionsOf(given);
  for (const key in checked) options[key] = checked[key];
  const { fd, flags = usualFlags, mode = 0o666, start, autoClose = true } = options;
  let fs = options.fs || usualFs;
  if (fd === undefined || fd === null) {
    expectFunction(fs.open, "options.fs.open");
    if (!options.fs) nameOf(path);
    Object.assign(self, { fd: null, path: isUrl(path) ? fileURLToPath(path) : path, flags, mode });
  } else if (fd instanceof FileHandle) {
    if (options.fs) {
      const message = "The FileHandle with fs method is not implemented";
      throw codedError(Error, "ERR_METHOD_NOT_IMPLEMENTED", message);
    }
    self.fd = checkedFd(fd.fd);
    fs = throughHandle(fd);
    fd.on("close", () => self.close());
  } else if (typeof fd === "number") {
    self.fd = checkedFd(fd);
  } else {
    throw invalidType("options.fd", "of type number or an instance of FileHandle", fd);
  }
  if (autoClose) expectFunction(fs.close, "options.fs.close");
  if (start !== undefined) expectInteger(start, "start", 0, MAX_SAFE_INTEGER);
  Object.assign(self, { start, pos: start });
  Object.defineProperty(self, INNER, { value: { fs }, configurable: true });
  return Object.assign(options, { autoDestroy: autoClose });
}

/** @param {any} self @param {Done} done @returns {Done} Holds back closing until it is called. */
function busyUntil(self, done) {
  /** @type {Inner} */
  const inner = self[INNER];
  inner.isBusy = true;
  return (error, ...results) => {
    inner.isBusy = false;
    done(error, ...results);
    if (!inner.isBusy) inner.whenIdle?.(error);
  };
}

/** Opening is the work of `_construct`. This is here to be replaced. @this {object} */
function open() {
  const kind = this instanceof ReadStream ? "ReadStream" : "WriteStream";
  warnOnce(`${kind}.prototype.open() is deprecated`, "DEP0135");
}

const shared = {
  open,

  /** @this {any} @param {Done} done */
  _construct(done) {
    if (typeof this.fd === "number") return done();
    if (this.open === open) {
      return this[INNER].fs.open(
        this.path,
        this.flags,
        this.mode,
        /** @type {Done} */ (
          (error, fd) => {
            if (error) return done(error);
            this.fd = fd;
            done();
            this.emit("open", fd);
            return void this.emit("ready");
          }
        ),
      );
    }
    // One that has been replaced tells of its outcome by an event.
    const { emit } = this;
    this.emit = (/** @type {unknown} */ name, /** @type {unknown[]} */ ...values) => {
      if (name === "open" || name === "error") {
        this.emit = emit;
        done(name === "error" ? values[0] : undefined);
      }
      return name !== "error" && emit.call(this, name, ...values);
    };
    return this.open();
  },

  /** @this {any} @param {unknown} cause @param {Done} done */
  _destroy(cause, done) {
    /** @type {Inner} */
    const inner = this[INNER];
    /** @param {unknown} [failure] */
    const close = (failure) => {
      inner.fs.close(this.fd, (/** @type {unknown} */ error) => done(error || cause || failure));
      this.fd = null;
    };
    /** @param {unknown} [failure] */
    const finish = (failure) => {
      inner.whenIdle = undefined;
      if (!this.fd) done(cause || failure);
      else if (inner.flush)
        inner.fs.fsync(this.fd, (/** @type {unknown} */ error) => close(error || failure));
      else close(failure);
    };
    unwatch(inner.watcher);
    if (inner.isBusy) inner.whenIdle = finish;
    else finish();
  },
};

/** @param {Function} Kind @param {Function} Base @param {string} state @param {object} methods */
function derive(Kind, Base, state, methods) {
  Object.setPrototypeOf(Kind, Base);
  Object.assign(Object.setPrototypeOf(Kind.prototype, Base.prototype), shared, methods);
  Object.defineProperties(Kind.prototype, {
    autoClose: {
      get() {
        return this[state].autoDestroy;
      },
      set(value) {
        this[state].autoDestroy = value;
      },
    },
    pending: {
      get() {
        return this.fd === null;
      },
      configurable: true,
    },
  });
}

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
