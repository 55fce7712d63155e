// The Streams standard, from web-streams-polyfill, with what Node adds to it: codes on its errors,
// how its objects are shown, and the hooks through which `stream`'s functions take them.
// The members that begin with `_` are the pinned package's own.

import { codedError, unavailableFunction } from "../../errors/codes.js";
import { loadVendored } from "../../modules/vendor.js";
import { defineHidden } from "../../properties.js";
import { CLONE } from "../clone.js";
import { showAs } from "../showing.js";

/** @type {[RegExp, string][]} The first that matches a message gives its error's code. */
const CODES = [
  [/can only be used on/, "ERR_INVALID_THIS"],
  [/Illegal constructor/, "ERR_ILLEGAL_CONSTRUCTOR"],
  [/valid enumeration|Invalid type|size function|non-NaN|Invalid highW/, "ERR_INVALID_ARG_VALUE"],
  [/is not an? |must be an? [A-Za-z]+( buffer view)?$|is required/, "ERR_INVALID_ARG_TYPE"],
];

/** @param {ErrorConstructor} Kind @param {string} otherwise The code of any other message. */
const coding = (Kind, otherwise) =>
  function (/** @type {string} */ message) {
    const code = CODES.find(([pattern]) => pattern.test(message))?.[1] ?? otherwise;
    return codedError(
      Kind,
      code,
      code === "ERR_INVALID_STATE" ? `Invalid state: ${message}` : message,
    );
  };

/** @type {Record<string, any>} */
export const standard = {
  ...loadVendored(
    "web-streams-polyfill/dist/ponyfill.js",
    {},
    {
      TypeError: coding(TypeError, "ERR_INVALID_STATE"),
      RangeError: coding(RangeError, "ERR_INVALID_ARG_VALUE"),
    },
  ),
};

const { ReadableStream, WritableStream, ReadableByteStreamController } = standard;

/** @param {any} stream */
const isBytes = (stream) =>
  stream._readableStreamController instanceof ReadableByteStreamController;

/** @type {Record<string, (object: any) => object>} */
const SHOWN = {
  ReadableStream: (it) => ({ locked: it.locked, state: it._state, supportsBYOB: isBytes(it) }),
  WritableStream: (it) => ({ locked: it.locked, state: it._state }),
  TransformStream: ({ readable, writable, _backpressure }) => ({
    readable,
    writable,
    backpressure: _backpressure,
  }),
  ReadableStreamDefaultReader: (it) => ({
    stream: it._ownerReadableStream,
    readRequests: it._readRequests.length,
    close: it.closed,
  }),
  ReadableStreamBYOBReader: (it) => ({
    stream: it._ownerReadableStream,
    requests: it._readIntoRequests.length,
    close: it.closed,
  }),
  WritableStreamDefaultWriter: (it) => ({
    stream: it._ownerWritableStream,
    close: it.closed,
    ready: it.ready,
    desiredSize: it._ownerWritableStream ? it.desiredSize : null,
  }),
  ReadableStreamBYOBRequest: (it) => ({
    view: it.view,
    controller: it._associatedReadableByteStreamController,
  }),
  ReadableStreamDefaultController: () => ({}),
  ReadableByteStreamController: () => ({}),
  WritableStreamDefaultController: (it) => ({ stream: it._controlledWritableStream }),
  TransformStreamDefaultController: (it) => ({ stream: it._controlledTransformStream }),
  ByteLengthQueuingStrategy: ({ highWaterMark }) => ({ highWaterMark }),
  CountQueuingStrategy: ({ highWaterMark }) => ({ highWaterMark }),
};
for (const [name, fields] of Object.entries(SHOWN)) {
  showAs(standard[name], fields);
  // The package's own members are enumerable, and circular.
  defineHidden(standard[name].prototype, { toJSON: () => ({}) });
}

/**
 * Leaves all but the newest of a stream's reads unanswered for good.
 * @param {any} stream
 */
export function forgetEarlierReads(stream) {
  const reads = stream._reader?._readRequests ?? stream._reader?._readIntoRequests;
  while (reads?.length > 1) reads.shift();
}

/** @type {WeakMap<object, Promise<void>>} */
const endings = new WeakMap();

/**
 * Settles when a stream has closed or failed, without locking it as a reader or a writer would.
 * @param {any} stream
 */
function endingOf(stream) {
  let state = stream._state;
  /** @type {Promise<void>} */
  const ending = new Promise((resolve) => {
    /** @param {string} value */
    function set(value) {
      state = value;
      if (state === "closed" || state === "errored") resolve(undefined);
    }
    Object.defineProperty(stream, "_state", { get: () => state, set });
    set(state);
  }).then(() => (state === "errored" ? Promise.reject(stream._storedError) : undefined));
  ending.catch(() => {});
  endings.set(stream, ending);
  return ending;
}

/** @param {any} Class @param {Record<string, (stream: any) => unknown>} getters */
function addHooks(Class, getters) {
  for (const [name, read] of Object.entries(getters)) {
    Object.defineProperty(Class.prototype, Symbol.for(`nodejs.${name}`), {
      get() {
        return this._state && read(this);
      },
      configurable: true,
    });
  }
}

for (const Class of [ReadableStream, WritableStream]) {
  addHooks(Class, {
    "stream.errored": (stream) => stream._state === "errored",
    "webstream.isClosedPromise": (stream) => ({ promise: endings.get(stream) ?? endingOf(stream) }),
  });
  defineHidden(Class.prototype, {
    [CLONE]: unavailableFunction(`Cloning or transferring a ${Class.name}`),
    /** @this {any} @param {unknown} error */
    [Symbol.for("nodejs.webstream.controllerErrorFunction")](error) {
      (this._readableStreamController ?? this._writableStreamController).error(error);
    },
  });
}
addHooks(ReadableStream, {
  "stream.disturbed": (stream) => stream._disturbed,
  "stream.readable": (stream) => stream._state === "readable",
});
addHooks(WritableStream, { "stream.writable": (stream) => stream._state === "writable" });
