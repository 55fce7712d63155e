// `EventEmitter`: the published package, and what Node has added to it since.

import { codedError, expectFunction, expectNotNegative, expectType } from "../errors/codes.js";
import { inspect } from "../inspect/inspect.js";
import { handlers, nextTick } from "../loop.js";
import { loadVendored } from "../modules/vendor.js";
import { defineHidden } from "../properties.js";

const CAPTURES = Symbol("kCapture");
const ERROR_MONITOR = Symbol("events.errorMonitor");
const ON_REJECTION = Symbol.for("nodejs.rejection");
const TAKING_LISTENERS = "addListener prependListener once prependOnceListener removeListener";

/** @param {any} warning The package's, which it would print. */
function warnOfLeak(warning) {
  const { emitter, type, count } = warning;
  warning.message =
    `Possible EventEmitter memory leak detected. ${count} ${String(type)} listeners added to ` +
    `${inspect(emitter, { depth: -1 })}. MaxListeners is ${emitter.getMaxListeners()}. ` +
    "Use emitter.setMaxListeners() to increase limit";
  handlers.warning(warning);
}

const Published = loadVendored("events/events.js", {}, { console: { warn: warnOfLeak } });
const { prototype } = Published;
const published = { ...prototype };

/**
 * A function and not a class, since older packages inherit from it with `call`.
 * @this {any}
 * @param {unknown} [options]
 */
function construct(options) {
  EventEmitter.init.call(this, options);
}

/** @type {any} */
export const EventEmitter = Object.defineProperty(construct, "name", { value: "EventEmitter" });

EventEmitter.prototype = defineHidden(prototype, { constructor: EventEmitter, [CAPTURES]: false });

Object.assign(EventEmitter, {
  EventEmitter,
  usingDomains: false,
  captureRejectionSymbol: ON_REJECTION,
  errorMonitor: ERROR_MONITOR,
  listenerCount: Published.listenerCount,
  /** @this {any} @param {{ captureRejections?: unknown }} [options] */
  init(options) {
    Published.init.call(this);
    if (options?.captureRejections)
      expectType(options.captureRejections, "options.captureRejections", "boolean");
    this[CAPTURES] = options?.captureRejections || prototype[CAPTURES];
  },
});

Object.defineProperties(EventEmitter, {
  captureRejections: {
    enumerable: true,
    get: () => prototype[CAPTURES],
    set(value) {
      expectType(value, "EventEmitter.captureRejections", "boolean");
      prototype[CAPTURES] = value;
    },
  },
  defaultMaxListeners: {
    enumerable: true,
    get: () => Published.defaultMaxListeners,
    set(count) {
      expectNotNegative(count, "defaultMaxListeners");
      Published.defaultMaxListeners = count;
    },
  },
});

/** @param {any} value */
function unhandled(value) {
  if (value instanceof Error) return value;
  let shown;
  try {
    shown = inspect(value);
  } catch {
    shown = value;
  }
  const error = codedError(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${shown})`);
  return Object.assign(error, { context: value });
}

/** @param {any} emitter @param {unknown} error @param {unknown[]} event Its name and its values. */
function reportRejection(emitter, error, event) {
  if (typeof emitter[ON_REJECTION] === "function") return emitter[ON_REJECTION](error, ...event);
  // If the error's own listener is rejected, that must not come back here.
  const before = emitter[CAPTURES];
  emitter[CAPTURES] = false;
  try {
    emitter.emit("error", error);
  } finally {
    emitter[CAPTURES] = before;
  }
}

/** @param {any} emitter @param {any} result A listener's. @param {unknown[]} event */
function captureRejection(emitter, result, event) {
  try {
    const then = result?.then;
    if (typeof then !== "function") return;
    then.call(result, undefined, (/** @type {unknown} */ error) =>
      nextTick(() => reportRejection(emitter, error, event)),
    );
  } catch (error) {
    emitter.emit("error", error);
  }
}

for (const name of TAKING_LISTENERS.split(" ")) {
  /** @this {any} @param {unknown} type @param {unknown} listener */
  function checked(type, listener) {
    expectFunction(listener, "listener");
    return published[name].call(this, type, listener);
  }
  prototype[name] = Object.defineProperty(checked, "name", { value: name });
}

Object.assign(prototype, {
  on: prototype.addListener,
  off: prototype.removeListener,

  /** @this {any} @param {string | symbol} type @param {unknown[]} values */
  emit(type, ...values) {
    if (type === "error" && this._events?.[ERROR_MONITOR]) this.emit(ERROR_MONITOR, ...values);
    const held = this._events?.[type];
    if (held === undefined) {
      if (type === "error") throw unhandled(values[0]);
      return false;
    }
    const listeners = typeof held === "function" ? [held] : held.slice();
    for (let at = 0; at < listeners.length; at++) {
      const result = Reflect.apply(listeners[at], this, values);
      if (this[CAPTURES]) captureRejection(this, result, [type, ...values]);
    }
    return true;
  },

  /** @this {any} @param {string | symbol} type @param {unknown} [listener] */
  listenerCount(type, listener) {
    if (listener === undefined || listener === null)
      return published.listenerCount.call(this, type);
    /** @type {any[]} */
    const held = published.rawListeners.call(this, type);
    return held.filter((each) => each === listener || each.listener === listener).length;
  },

  /** @this {any} @param {unknown[]} types One, or none for all. */
  removeAllListeners(...types) {
    // The package forgets to announce the removal of listeners to symbols.
    if (types.length === 0 && this._events?.removeListener) {
      for (const type of Reflect.ownKeys(this._events))
        if (type !== "removeListener") this.removeAllListeners(type);
    }
    return published.removeAllListeners.apply(this, types);
  },

  /** @this {any} @param {number} count */
  setMaxListeners(count) {
    expectNotNegative(count, "setMaxListeners");
    return published.setMaxListeners.call(this, count);
  },
});
