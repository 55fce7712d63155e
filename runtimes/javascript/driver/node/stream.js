// `stream`: Node's own, as published in the readable-stream package.

import { expectFunction } from "../errors/codes.js";
import * as loop from "../loop.js";
import { loadDriverFile } from "../modules/lazy.js";
import { loadVendored } from "../modules/vendor.js";
import { AbortController, AbortSignal } from "../web/events.js";
import { Buffer } from "./buffer.js";
import { EventEmitter } from "./events.js";
import { StringDecoder } from "./string_decoder.js";

/** @param {Function} callback @param {unknown[]} args */
export function nextTick(callback, ...args) {
  expectFunction(callback, "callback");
  loop.nextTick(() => callback(...args));
}

/** The part of `process` that the package uses. It never ends the standard streams. */
export const streamProcess = { nextTick, env: {} };

/** The package only asks whether a value is a blob, which must not load the class. */
const Blob = {
  [Symbol.hasInstance]: (/** @type {any} */ value) =>
    /^(Blob|File)$/.test(value?.[Symbol.toStringTag]),
};

/** @type {any} */
export const stream = loadVendored(
  "readable-stream/lib/stream.js",
  {
    "abort-controller": { AbortController, AbortSignal },
    buffer: { Blob, Buffer },
    events: EventEmitter,
    "process/": streamProcess,
    "string_decoder/": { StringDecoder },
  },
  { Buffer },
);

// What the package leaves out.
for (const kind of ["Readable", "Writable", "Duplex"]) {
  for (const [method, suffix] of [
    ["toWeb", "ToWeb"],
    ["fromWeb", "FromWeb"],
  ]) {
    stream[kind][method] = (/** @type {unknown[]} */ ...args) =>
      loadDriverFile("web/streams/adapters.js")[kind.toLowerCase() + suffix](...args);
  }
}
/** @param {object} [options] */
stream.duplexPair = (options) => loadDriverFile("node/stream_pair.js").duplexPair(options);

// The package is Node 18's code. Node 20 takes any view as a chunk, and calls back with `null`.
stream._isUint8Array = stream._isArrayBufferView = ArrayBuffer.isView;
for (const name of ["write", "end"]) {
  const original = stream.Writable.prototype[name];
  /** @param {any} given */
  const withNull = (given) =>
    typeof given === "function" ? (/** @type {unknown} */ error) => given(error ?? null) : given;
  const { [name]: method } = {
    /** @param {unknown} chunk @param {unknown} encoding @param {unknown} done */
    [name](chunk, encoding, done) {
      const first = name === "end" ? withNull(chunk) : chunk;
      return original.call(this, first, withNull(encoding), withNull(done));
    },
  };
  stream.Writable.prototype[name] = stream.Duplex.prototype[name] = method;
}
