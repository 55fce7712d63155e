// `stream`: Node's own, as published in the readable-stream package.

import { expectFunction } from "../errors/codes.js";
import * as loop from "../loop.js";
import { loadVendored } from "../modules/vendor.js";
import { AbortController, AbortSignal } from "../web/events.js";
import { Buffer, bufferModule } from "./buffer.js";
import { EventEmitter } from "./events.js";
import { StringDecoder } from "./string_decoder.js";

/** @param {Function} callback @param {unknown[]} args */
export function nextTick(callback, ...args) {
  expectFunction(callback, "callback");
  loop.nextTick(() => callback(...args));
}

/** The part of `process` that the package uses. It never ends the standard streams. */
export const streamProcess = { nextTick, env: {} };

/** @type {any} */
export const stream = loadVendored(
  "readable-stream/lib/stream.js",
  {
    "abort-controller": { AbortController, AbortSignal },
    buffer: { ...bufferModule },
    events: EventEmitter,
    "process/": streamProcess,
    "string_decoder/": { StringDecoder },
  },
  { Blob: undefined, Buffer },
);

/** @param {AsyncIterable<any>} source */
async function buffer(source) {
  return Buffer.concat(await Array.fromAsync(source, (chunk) => Buffer.from(chunk)));
}

/** @param {AsyncIterable<any>} source */
const text = async (source) => (await buffer(source)).toString();

export const consumers = {
  buffer,
  text,
  /** @param {AsyncIterable<any>} source */
  json: async (source) => JSON.parse(await text(source)),
  /** @param {AsyncIterable<any>} source */
  arrayBuffer: async (source) => (await buffer(source)).buffer,
};
