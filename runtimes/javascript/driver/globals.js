// Puts Node's globals in place.

import "./date/date.js";
import "./errors/stack.js";
import { Intl } from "./intl/intl.js";
import "./intl/methods.js";
import { defineLazy, loadDriverFile, rememberGlobals } from "./modules/lazy.js";
import { Buffer } from "./node/buffer.js";
import { console } from "./node/console.js";
import { Performance, performance } from "./node/perf/performance.js";
import { process } from "./node/process.js";
import { timers } from "./node/timers.js";
import { defineHidden } from "./properties.js";
import { structuredClone } from "./web/clone.js";
import { TextDecoder, TextEncoder } from "./web/encoding.js";
import { CustomEvent, Event } from "./web/event.js";
import { AbortController, AbortSignal, EventTarget } from "./web/events.js";
import { URLSearchParams } from "./web/search_params.js";
import { URL } from "./web/url.js";

defineHidden(globalThis, {
  ...timers,
  AbortController,
  AbortSignal,
  Buffer,
  CustomEvent,
  Event,
  EventTarget,
  Intl,
  Performance,
  TextDecoder,
  TextEncoder,
  URL,
  URLSearchParams,
  console,
  /** @param {unknown} input @param {unknown} [init] */
  fetch: (input, init = undefined) => loadDriverFile("lent/fetch.js").fetch(input, init),
  global: globalThis,
  performance,
  process,
  structuredClone,
});

/** @type {Record<string, string>} The globals that are loaded on first use, by the file that exports them. */
const LAZY = {
  "atomics.js": "Atomics",
  "web/messages.js": "BroadcastChannel MessageChannel MessageEvent MessagePort",
  "node/perf/entries.js": `PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver
    PerformanceObserverEntryList PerformanceResourceTiming`,
  "web/fetch.js": "FormData Headers Request Response",
  "node/crypto/subtle.js": "crypto Crypto CryptoKey SubtleCrypto",
  "web/blob.js": "Blob File",
  "web/streams/web.js": `ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy
    DecompressionStream ReadableByteStreamController ReadableStream ReadableStreamBYOBReader
    ReadableStreamBYOBRequest ReadableStreamDefaultController ReadableStreamDefaultReader
    TextDecoderStream TextEncoderStream TransformStream TransformStreamDefaultController
    WritableStream WritableStreamDefaultController WritableStreamDefaultWriter`,
};
for (const [file, names] of Object.entries(LAZY)) {
  for (const name of names.split(/\s+/))
    defineLazy(globalThis, { [name]: () => loadDriverFile(file)[name] }, { enumerable: false });
}

rememberGlobals();
