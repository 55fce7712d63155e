// `Dir`, which `opendir` gives. The folder is listed as it is opened, and so holds no descriptor.

import { codedError, expectArguments, expectFunction, expectInteger } from "../../errors/codes.js";
import { optionsOf } from "./arguments.js";
import { readFolder } from "./folders.js";
import { asPromise, runAndReport } from "./later.js";
import { nameOf } from "./names.js";

/** @typedef {import("./later.js").Done} Done */

export class Dir {
  /** @type {unknown[] | undefined} Those still to be read, the last first. None once it is closed. */
  #entries;
  #path;
  #unreported = 0;

  /** @param {unknown[]} entries @param {unknown} path */
  constructor(entries, path) {
    expectArguments(arguments.length, "handle");
    this.#entries = entries.toReversed();
    this.#path = path;
  }

  get path() {
    return this.#path;
  }

  #open() {
    if (this.#entries) return this.#entries;
    throw codedError(Error, "ERR_DIR_CLOSED", "Directory handle was closed");
  }

  #close() {
    this.#open();
    this.#entries = undefined;
  }

  #expectIdle() {
    this.#open();
    if (this.#unreported === 0) return;
    const message =
      "Cannot do synchronous work on directory handle with concurrent asynchronous operations";
    throw codedError(Error, "ERR_DIR_CONCURRENT_OPERATION", message);
  }

  /** @param {() => unknown} work @param {Done} [callback] @returns {any} A promise, if there is no callback. */
  #later(work, callback) {
    if (callback === undefined) return asPromise((done) => this.#later(work, done));
    expectFunction(callback, "callback");
    this.#unreported++;
    return runAndReport(work, (error, result) => {
      this.#unreported--;
      callback(error, result);
    });
  }

  /** @param {Done} [callback] */
  read(callback) {
    this.#open();
    return this.#later(() => this.#open().pop() ?? null, callback);
  }

  readSync() {
    this.#expectIdle();
    return this.#open().pop() ?? null;
  }

  /** @param {Done} [callback] */
  close(callback) {
    return this.#later(() => this.#close(), callback);
  }

  closeSync() {
    this.#expectIdle();
    this.#close();
  }

  /** @returns {AsyncIterableIterator<unknown>} It closes the folder when the loop over it ends. */
  entries() {
    let isDone = false;
    const finish = async () => {
      if (!isDone) await this.close();
      isDone = true;
      return /** @type {const} */ ({ value: undefined, done: true });
    };
    return {
      next: async () => {
        const value = isDone ? null : await this.read();
        return value === null ? finish() : { value, done: false };
      },
      return: finish,
      [Symbol.asyncIterator]() {
        return this;
      },
    };
  }

  [Symbol.asyncIterator]() {
    return this.entries();
  }
}

/** @type {import("./files.js").Operation} */
export function opendir(given, options) {
  const [name, { encoding, recursive, bufferSize = 1 }] = [nameOf(given), optionsOf(options)];
  expectInteger(bufferSize, "options.bufferSize", 1, 2 ** 32 - 1);
  const wanted = { encoding, recursive, withFileTypes: true };
  return () => new Dir(readFolder(name, wanted, "opendir"), given?.href ? name : given);
}
