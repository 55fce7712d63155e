// Turns Node's streams into the web's and back: `Readable.toWeb`, `Readable.fromWeb` and their kin.

import { abortError, expectObject, invalidType, invalidValue } from "../../errors/codes.js";
import { Buffer } from "../../node/buffer.js";
import { nextTick, stream } from "../../node/stream.js";
import { standard } from "./standard.js";

const { Duplex, Readable, Writable, finished, isDestroyed, isReadable, isWritable } = stream;
const { ReadableStream, WritableStream } = standard;

const MOST_QUEUED_BYTES = 8 << 20;

/** @typedef {(error?: unknown) => void} Done */

/** A stream that is destroyed without an error is an abort, to the web. @param {any} error */
const forWeb = (error) =>
  error?.code === "ERR_STREAM_PREMATURE_CLOSE" ? abortError(error) : error;

/**
 * Calls back outside the promise, so that what the callback throws is not taken for a rejection.
 * @param {Promise<unknown>} promise @param {Done} done
 */
function settle(promise, done) {
  promise.then(
    () => nextTick(done),
    (error) => nextTick(done, error ?? abortError()),
  );
}

/** @param {any} source @param {{ strategy?: object }} [options] */
export function readableToWeb(source, options = {}) {
  if (typeof source?._readableState !== "object")
    throw invalidType("streamReadable", "an instance of stream.Readable", source);
  if (isDestroyed(source) || !isReadable(source)) {
    const spent = new ReadableStream();
    spent.cancel();
    return spent;
  }
  const { readableObjectMode: isObjects, readableHighWaterMark: highWaterMark } = source;
  let isCancelled = false;
  /** @param {any} controller */
  function start(controller) {
    source.pause().on("data", (/** @type {unknown} */ chunk) => {
      if (isCancelled) return;
      // A copy, since the reader may take over the chunk's memory.
      controller.enqueue(!isObjects && chunk instanceof Uint8Array ? new Uint8Array(chunk) : chunk);
      if (controller.desiredSize <= 0) source.pause();
    });
    finished(source, { writable: false }, (/** @type {unknown} */ error) => {
      if (error) controller.error(forWeb(error));
      else if (!isCancelled) controller.close();
    });
  }
  /** @param {unknown} reason */
  function cancel(reason) {
    isCancelled = true;
    stream.destroy(source, reason);
  }
  const pull = () => void source.resume();
  const size = (/** @type {any} */ chunk) => (isObjects ? 1 : chunk.length);
  return new ReadableStream({ start, pull, cancel }, options.strategy ?? { highWaterMark, size });
}

/** @param {any} target */
export function writableToWeb(target) {
  if (typeof target?.write !== "function" || typeof target.on !== "function")
    throw invalidType("streamWritable", "an instance of stream.Writable", target);
  if (isDestroyed(target) || !isWritable(target)) {
    const spent = new WritableStream();
    spent.close();
    return spent;
  }
  /** @type {PromiseWithResolvers<void> | undefined} A write that waits for room, or the closing. */
  let waiting;
  let isClosing = false;
  const wait = () => (waiting = Promise.withResolvers()).promise;
  const sink = {
    /** @param {any} controller */
    start(controller) {
      target.on("drain", () => waiting?.resolve());
      finished(target, { readable: false }, (/** @type {unknown} */ error) => {
        if (!error && isClosing) return waiting?.resolve();
        const failure = forWeb(error) ?? abortError();
        waiting?.reject(failure);
        return controller.error(failure);
      });
    },
    /** @param {unknown} chunk */
    write: (chunk) => (target.write(chunk) ? undefined : wait()),
    /** @param {unknown} reason */
    abort: (reason) => stream.destroy(target, reason),
    close() {
      isClosing = true;
      if (!target.writableEnded) target.end();
      return wait();
    },
  };
  // Node takes the mark, which is in bytes, for a number of chunks, and so lets a gigabyte wait for
  // a slow target. Here a large chunk counts as several.
  const { writableObjectMode: isObjects, writableHighWaterMark: highWaterMark } = target;
  const weight = isObjects ? 0 : highWaterMark / MOST_QUEUED_BYTES;
  const size = (/** @type {any} */ chunk) => Math.max(1, chunk?.length * weight || 0);
  return new WritableStream(sink, { highWaterMark, size });
}

/** @param {any} duplex */
export function duplexToWeb(duplex) {
  if (typeof duplex?._writableState !== "object" || typeof duplex._readableState !== "object")
    throw invalidType("duplex", "an instance of stream.Duplex", duplex);
  return { writable: writableToWeb(duplex), readable: readableToWeb(duplex) };
}

/**
 * Makes a stream of Node's over a web stream, or over one of each kind.
 * @param {any} Class @param {Record<string, any>} options
 * @param {{ readable?: any, writable?: any }} ends
 */
function fromWeb(Class, options, { readable, writable }) {
  expectObject(options, "options");
  const { allowHalfOpen = false, decodeStrings, encoding, highWaterMark, objectMode } = options;
  if (encoding !== undefined && !Buffer.isEncoding(encoding))
    throw invalidValue("options.encoding", encoding);
  const [reader, writer] = [readable?.getReader(), writable?.getWriter()];
  const made = new Class({
    decodeStrings,
    encoding,
    highWaterMark,
    objectMode,
    signal: options.signal,
    ...(Class === Duplex && { allowHalfOpen }),
    read() {
      const push = (/** @type {any} */ { done, value }) => made.push(done ? null : value);
      reader.read().then(push).catch(fail);
    },
    /** @param {unknown} chunk @param {string} _ @param {Done} done */
    write(chunk, _, done) {
      const written = writer.ready.then(() => writer.write(chunk));
      settle(written, done);
    },
    /** @param {Done} done */
    final: (done) => settle(writer.close(), done),
    /** @param {unknown} error @param {Done} done */
    destroy(error, done) {
      const stopWriting = () => (error || reader ? writer.abort(error) : writer.close());
      const endings = [reader?.cancel(error), writer && !made.writableFinished && stopWriting()];
      settle(Promise.allSettled(endings), () => done(error));
    },
  });
  /** @param {unknown} error */
  function fail(error) {
    stream.destroy(made, error);
  }
  reader?.closed.catch(fail);
  writer?.closed.catch(fail);
  return made;
}

/** @param {unknown} value @param {string} name @param {Function} Class */
function expectInstance(value, name, Class) {
  if (!(value instanceof Class)) throw invalidType(name, `an instance of ${Class.name}`, value);
}

/** @param {unknown} readable */
export function readableFromWeb(readable, options = {}) {
  expectInstance(readable, "readableStream", ReadableStream);
  return fromWeb(Readable, options, { readable });
}

/** @param {unknown} writable */
export function writableFromWeb(writable, options = {}) {
  expectInstance(writable, "writableStream", WritableStream);
  return fromWeb(Writable, options, { writable });
}

/** @param {any} pair */
export function duplexFromWeb(pair = {}, options = {}) {
  expectObject(pair, "pair");
  expectInstance(pair.readable, "pair.readable", ReadableStream);
  expectInstance(pair.writable, "pair.writable", WritableStream);
  return fromWeb(Duplex, options, pair);
}
