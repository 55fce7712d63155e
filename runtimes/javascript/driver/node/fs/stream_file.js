// What `ReadStream` and `WriteStream` share: opening their file, and closing it.

import { codedError, expectFunction, expectInteger, invalidType } from "../../errors/codes.js";
import { unwatch } from "../../watchers.js";
import { fileURLToPath, isUrl } from "../file_urls.js";
import { stream } from "../stream.js";
import { MAX_SAFE_INTEGER, checkedFd, optionsOf } from "./arguments.js";
import { fs as usualFs } from "./fs.js";
import { FileHandle, HOLD } from "./handle.js";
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

export const INNER = Symbol("inner");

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
export function attach(self, path, given, usualFlags) {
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
export function busyUntil(self, done) {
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
  const kind = this instanceof stream.Readable ? "ReadStream" : "WriteStream";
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
export function derive(Kind, Base, state, methods) {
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
