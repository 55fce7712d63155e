// How an asynchronous call runs. Its work is done at once and its result is delivered later, unless
// it may yet be aborted, or would have to wait for input.

import { abortError } from "../../errors/codes.js";
import { afterIo } from "../../loop.js";
import { watch } from "../../watchers.js";
import { bufferOrText } from "../buffer.js";
import { joinBytes } from "../encodings.js";
import { optionsOf } from "./arguments.js";
import { attributeOperations } from "./attributes.js";
import { CHUNK_SIZE, fileOf, readSome } from "./descriptors.js";
import { fileOperations } from "./files.js";
import { folderOperations, nativeRealpath } from "./folders.js";

/** @typedef {(error: any, result?: any) => void} Done */

/** @type {Record<string, import("./files.js").Operation>} */
export const operations = {
  ...fileOperations,
  ...attributeOperations,
  ...folderOperations,
  nativeRealpath,
};

/** @type {Record<string, number>} The operations that take a signal, and where their options are. */
const ABORTABLE = { readFile: 1, writeFile: 2, appendFile: 2 };

/** @type {Set<unknown>} Standard input, and what was opened as `/dev/stdin` or the like. */
const inputs = new Set([0]);

/** @param {number} fd */
function asInput(fd) {
  inputs.add(fd);
  return fd;
}

/** @param {unknown} fd Whether a read of it may have to wait. */
export const mayWait = (fd) => inputs.has(fd);

/** @param {() => unknown} work @param {Done} done */
export function runAndReport(work, done) {
  try {
    const result = work();
    afterIo(() => done(null, result));
  } catch (error) {
    afterIo(() => done(error));
  }
}

/** @param {number} fd @param {string | undefined} encoding @param {Done} done */
function readToEnd(fd, encoding, done) {
  /** @type {Uint8Array[]} */
  const pieces = [];
  const ask = () => watch("read", fd, () => runAndReport(() => readSome(fd, CHUNK_SIZE), take));
  /** @type {Done} */
  function take(error, piece) {
    if (error) return done(error);
    if (piece.length === 0) return done(null, bufferOrText(joinBytes(pieces), encoding));
    pieces.push(piece);
    return void ask();
  }
  ask();
}

/**
 * Checks the arguments of an operation, and gives what starts it.
 * @param {string} name @param {any[]} args @returns {(done: Done) => void}
 */
export function prepare(name, args) {
  const work = operations[name](...args);
  const [first] = args;
  if ((name === "read" || name === "readv") && mayWait(first))
    return (done) => void watch("read", first, () => runAndReport(work, done));
  if (name === "open" && /^\/dev\/(stdin$|fd\/)/.test(first))
    return (done) => runAndReport(() => asInput(work()), done);
  if (name === "close" && first !== 0) inputs.delete(first);
  const { signal, encoding } = name in ABORTABLE ? optionsOf(args[ABORTABLE[name]]) : {};
  /** @param {Done} done */
  const start = (done) =>
    name === "readFile" && fileOf(first) === 0
      ? readToEnd(0, encoding, done)
      : runAndReport(work, done);
  if (!signal) return start;
  return (done) => afterIo(() => (signal.aborted ? done(abortError(signal.reason)) : start(done)));
}

/** @param {(done: Done) => void} start It may throw. @returns {Promise<any>} */
export const asPromise = (start) =>
  new Promise((resolve, reject) =>
    start((error, result) => (error ? reject(error) : resolve(result))),
  );

/** @param {string} name @param {any[]} args */
export const promised = (name, ...args) => asPromise((done) => prepare(name, args)(done));
