// `events`: the emitter, and the functions that work on emitters and event targets alike.

import {
  abortError,
  expectFunction,
  expectInteger,
  expectNotNegative,
  expectObject,
  expectSignal,
  invalidType,
} from "../errors/codes.js";
import { defineLazy, loadDriverFile } from "../modules/lazy.js";
import { EventTarget, listenersOf, unstoppable } from "../web/events.js";
import { EventEmitter } from "./emitter.js";

export { EventEmitter };

const AsyncIteratorPrototype = Object.getPrototypeOf(
  Object.getPrototypeOf(async function* () {}).prototype,
);

/** @type {WeakMap<EventTarget, number>} */
const targetLimits = new WeakMap();

/** @param {string} name @param {unknown} value */
const notAnEmitter = (name, value) =>
  invalidType(name, "an instance of EventEmitter or EventTarget", value);

/**
 * Listens to an emitter or an event target.
 * @param {any} source
 * @param {string | symbol} name
 * @param {(...values: any[]) => void} listener
 * @returns {() => void} Stops listening.
 */
function listen(source, name, listener) {
  const emits = typeof source.on === "function";
  if (!emits && typeof source.addEventListener !== "function")
    throw invalidType("emitter", "an instance of EventEmitter", source);
  source[emits ? "on" : "addEventListener"](name, listener);
  return () => source[emits ? "removeListener" : "removeEventListener"](name, listener);
}

/**
 * Listens for what ends a wait early: an emitter's error, and the signal.
 * @param {any} source @param {string | symbol} name @param {any} signal @param {(error: unknown) => void} fail
 */
const listenForFailure = (source, name, signal, fail) => [
  ...(name !== "error" && typeof source.on === "function" ? [listen(source, "error", fail)] : []),
  ...(signal ? [listen(signal, "abort", () => fail(abortError(signal.reason)))] : []),
];

/** @param {any} options */
function signalOf(options) {
  expectObject(options, "options");
  expectSignal(options.signal, "options.signal");
  if (options.signal?.aborted) throw abortError(options.signal.reason);
  return options.signal;
}

/** @param {any} options @param {string} name @param {number} usual */
function waterMark(options, name, usual) {
  const given = options[`${name}WaterMark`] ?? options[`${name}Watermark`] ?? usual;
  return expectInteger(given, `options.${name}WaterMark`, 1, Number.MAX_SAFE_INTEGER);
}

/**
 * An async iterator of an event. The source is paused while too many wait to be taken.
 * @param {any} source
 * @param {string | symbol} name
 * @param {any} options
 * @param {(values: any[]) => unknown} pick What to give of an event's values.
 */
export function iterateEvents(source, name, options, pick) {
  const signal = signalOf(options);
  const high = waterMark(options, "high", Number.MAX_SAFE_INTEGER);
  const low = waterMark(options, "low", 1);
  /** @type {unknown[]} */
  const queue = [];
  let taken = 0;
  /** @type {PromiseWithResolvers<IteratorResult<unknown>>[]} */
  const waiting = [];
  /** @type {{ error: unknown } | undefined} */
  let failure;
  let open = true;
  let paused = false;

  function stop() {
    open = false;
    for (const remove of removers.splice(0)) remove();
    for (const { resolve } of waiting.splice(0)) resolve({ value: undefined, done: true });
    return Promise.resolve({ value: undefined, done: true });
  }
  /** @param {unknown} error */
  function fail(error) {
    if (waiting.length === 0) failure = { error };
    waiting.shift()?.reject(error);
    stop();
  }
  /** @param {unknown[]} values */
  function arrive(...values) {
    const waiter = waiting.shift();
    if (waiter) return waiter.resolve({ value: pick(values), done: false });
    if (queue.push(pick(values)) - taken <= high || paused) return;
    paused = true;
    source.pause();
  }
  function take() {
    const value = queue[taken++];
    if (taken * 2 >= queue.length) {
      queue.splice(0, taken);
      taken = 0;
    }
    if (paused && queue.length - taken < low) {
      paused = false;
      source.resume();
    }
    return { value, done: false };
  }
  /** @type {(() => void)[]} */
  const removers = [
    listen(source, name, arrive),
    ...listenForFailure(source, name, signal, fail),
    ...Array.from(options.close ?? [], (event) => listen(source, event, stop)),
  ];

  return {
    __proto__: AsyncIteratorPrototype,
    next() {
      if (taken < queue.length) return Promise.resolve(take());
      if (failure) {
        const { error } = failure;
        failure = undefined;
        return Promise.reject(error);
      }
      if (!open) return stop();
      return waiting[waiting.push(Promise.withResolvers()) - 1].promise;
    },
    return: stop,
    /** @param {unknown} error */
    throw(error) {
      if (!(error instanceof Error))
        throw invalidType("EventEmitter.AsyncIterator", "an instance of Error", error);
      fail(error);
    },
  };
}

/** @param {any} source @param {string | symbol} name @param {any} [options] */
function once(source, name, options = {}) {
  return new Promise((resolve, reject) => {
    const signal = signalOf(options);
    /** @param {(outcome: any) => void} settle @param {unknown} outcome */
    function finish(settle, outcome) {
      for (const remove of removers) remove();
      settle(outcome);
    }
    const removers = [
      listen(source, name, (...values) => finish(resolve, values)),
      ...listenForFailure(source, name, signal, (error) => finish(reject, error)),
    ];
  });
}

Object.assign(EventEmitter, {
  /** @param {any} source @param {string | symbol} name @param {any} [options] */
  on: (source, name, options = {}) => iterateEvents(source, name, options, (values) => values),
  once,
  /** @param {any} signal @param {(event?: unknown) => void} listener */
  addAbortListener(signal, listener) {
    expectSignal(signal ?? null, "signal");
    expectFunction(listener, "listener");
    unstoppable.add(listener);
    if (signal.aborted) Promise.resolve().then(() => listener());
    else signal.addEventListener("abort", listener, { once: true });
    return { [Symbol.dispose]: () => signal.removeEventListener("abort", listener) };
  },
  /** @param {any} source @param {string} name */
  getEventListeners(source, name) {
    if (typeof source?.listeners === "function") return source.listeners(name);
    if (source instanceof EventTarget) return listenersOf(source, name);
    throw notAnEmitter("emitter", source);
  },
  /** @param {any} source */
  getMaxListeners(source) {
    if (typeof source?.getMaxListeners === "function") return source.getMaxListeners();
    if (source instanceof EventTarget)
      return targetLimits.get(source) ?? EventEmitter.defaultMaxListeners;
    throw notAnEmitter("emitter", source);
  },
  /** @param {number} [count] @param {any[]} sources */
  setMaxListeners(count = EventEmitter.defaultMaxListeners, ...sources) {
    expectNotNegative(count, "setMaxListeners");
    if (sources.length === 0) EventEmitter.defaultMaxListeners = count;
    for (const source of sources) {
      if (source instanceof EventTarget) targetLimits.set(source, count);
      else if (typeof source?.setMaxListeners === "function") source.setMaxListeners(count);
      else throw notAnEmitter("eventTargets", source);
    }
  },
});

defineLazy(EventEmitter, {
  EventEmitterAsyncResource: () =>
    loadDriverFile("node/emitter_async.js").EventEmitterAsyncResource,
});
