// `fs`: each operation in its synchronous form, and with a callback.

import { expectFunction } from "../../errors/codes.js";
import { afterIo } from "../../loop.js";
import { lazyFunctions } from "../../modules/lazy.js";
import { secondsOf } from "./arguments.js";
import { constants } from "./constants.js";
import { copyLater, copyNow, copySteps } from "./copy.js";
import { Dir, opendir } from "./dir.js";
import { exists } from "./folders.js";
import { withBuffer } from "./handle.js";
import { operations, prepare, runAndReport } from "./later.js";
import { promises } from "./promises.js";
import { Dirent, Stats } from "./stats.js";
import { ReadStream, WriteStream } from "./streams.js";

/** @typedef {import("./later.js").Done} Done */

const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");

/** @type {Record<string, string[]>} The operations that report a count and what they were given. */
const TRANSFERS = {
  read: ["bytesRead", "buffer"],
  readv: ["bytesRead", "buffers"],
  write: ["bytesWritten", "buffer"],
  writev: ["bytesWritten", "buffer"],
};

/** @template {Function} T @param {string} name @param {T} run */
const named = (name, run) => Object.defineProperty(run, "name", { value: name });

/** @param {unknown} error `close` needs no callback. */
function throwIfFailed(error) {
  if (error) throw error;
}

/**
 * @param {string} name
 * @param {(args: any[]) => (done: Done) => void} check Gives what starts the work.
 * @returns {any}
 */
function withCallback(name, check = (args) => prepare(name, args)) {
  return named(name, (/** @type {any[]} */ ...given) => {
    const at = given.findLastIndex((value) => typeof value === "function");
    let args = at > 0 ? given.slice(0, at) : given;
    if (name === "read") args = [args[0], ...withBuffer(args.slice(1))];
    const start = check(args);
    let callback = at > 0 ? given[at] : undefined;
    if (name === "close") callback = given[1] === undefined ? throwIfFailed : given[1];
    expectFunction(callback, name === "opendir" ? "callback" : "cb");
    start((error, result) => {
      if (name in TRANSFERS) callback(error, result ?? 0, args[1]);
      else if (error) callback(error);
      else if (result === undefined) callback(null);
      else callback(null, result);
    });
  });
}

/** @param {string} name @param {import("./files.js").Operation} operation @returns {any} */
const synchronous = (name, operation) =>
  named(`${name}Sync`, (/** @type {any[]} */ ...args) => operation(...args)());

/** Old code calls these two with `new`. @param {unknown[]} args */
function createReadStream(...args) {
  return Reflect.construct(ReadStream, args);
}

/** @param {unknown[]} args */
function createWriteStream(...args) {
  return Reflect.construct(WriteStream, args);
}

/** @type {Record<string, any>} */
export const fs = {};

for (const [name, operation] of Object.entries(operations)) {
  if (name === "nativeRealpath") continue;
  fs[name] = withCallback(name);
  fs[`${name}Sync`] = synchronous(name, operation);
}
fs.realpath.native = withCallback("nativeRealpath");
fs.realpathSync.native = synchronous("realpath", operations.nativeRealpath);

for (const name of ["stat", "lstat"]) {
  fs[`${name}Sync`] = named(
    `${name}Sync`,
    (/** @type {unknown} */ file, /** @type {any} */ options) => {
      try {
        return operations[name](file, options)();
      } catch (error) {
        if (options?.throwIfNoEntry === false && ["ENOENT", "ENOTDIR"].includes(Object(error).code))
          return undefined;
        throw error;
      }
    },
  );
}

for (const [name, [count, data]] of Object.entries(TRANSFERS)) {
  const run = fs[name];
  /** @param {any[]} args */
  const value = (...args) =>
    new Promise((resolve, reject) => {
      run(...args, (/** @type {unknown[]} */ ...[error, done, given]) =>
        error ? reject(error) : resolve({ [count]: done, [data]: given }),
      );
    });
  Object.defineProperty(run, PROMISIFIED, { value });
}

Object.assign(fs, {
  cp: withCallback("cp", ([from, to, options]) => {
    const steps = copySteps(from, to, options);
    return (done) =>
      void copyLater(steps).then(
        () => afterIo(() => done(null)),
        (error) => afterIo(() => done(error)),
      );
  }),
  /** @param {unknown} from @param {unknown} to @param {unknown} [options] */
  cpSync: (from, to, options) => copyNow(copySteps(from, to, options)),
  opendir: withCallback("opendir", (args) => runAndReport.bind(undefined, opendir(...args))),
  opendirSync: synchronous("opendir", opendir),
  /** @param {unknown} name @param {(found: boolean) => void} callback */
  exists(name, callback) {
    expectFunction(callback, "cb");
    runAndReport(
      () => exists(name),
      (_, found) => callback(found),
    );
  },
  existsSync: exists,
  createReadStream,
  createWriteStream,
  ...lazyFunctions("web/blob.js", "openAsBlob"),
  ...lazyFunctions("node/fs/watch.js", "watch watchFile unwatchFile"),
  lchmod: undefined,
  lchmodSync: undefined,
  Dir,
  Dirent,
  Stats,
  ReadStream,
  WriteStream,
  FileReadStream: ReadStream,
  FileWriteStream: WriteStream,
  _toUnixTimestamp: secondsOf,
  F_OK: constants.F_OK,
  R_OK: constants.R_OK,
  W_OK: constants.W_OK,
  X_OK: constants.X_OK,
  constants,
  promises,
});
Object.defineProperty(fs.exists, PROMISIFIED, {
  value: named(
    "exists",
    (/** @type {unknown} */ name) => new Promise((resolve) => fs.exists(name, resolve)),
  ),
});
