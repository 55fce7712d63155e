// `EventTarget` and `AbortController`.

import { nextTick, now } from "../loop.js";
import { timers } from "../node/timers.js";
import { tagClasses } from "../properties.js";

const DOMException = Reflect.get(globalThis, "DOMException");

/** @param {string} message @param {string} name @returns {Error} */
export const domException = (message, name) => new DOMException(message, name);

/** @type {WeakSet<Event>} */
const stopped = new WeakSet();

export class Event {
  /** @param {string} type @param {{ bubbles?: boolean, cancelable?: boolean }} [options] */
  constructor(type, { bubbles = false, cancelable = false } = {}) {
    this.type = String(type);
    this.defaultPrevented = false;
    this.cancelable = cancelable;
    this.bubbles = bubbles;
    this.timeStamp = now();
    /** @type {EventTarget | null} */
    this.target = null;
    /** @type {EventTarget | null} */
    this.currentTarget = null;
  }

  preventDefault() {
    this.defaultPrevented = this.cancelable;
  }

  /** Targets have no parents here, so there is no propagation to stop. */
  stopPropagation() {}

  stopImmediatePropagation() {
    stopped.add(this);
  }
}

export class CustomEvent extends Event {
  /** @param {string} type @param {{ detail?: unknown, cancelable?: boolean }} [options] */
  constructor(type, options) {
    super(type, options);
    this.detail = options?.detail ?? null;
  }
}

export class EventTarget {
  /** @type {Map<string, Map<any, boolean>>} For each type, its listeners and whether each is for once. */
  #listeners = new Map();

  /** @param {string} type @param {any} listener @param {any} [options] */
  addEventListener(type, listener, options) {
    if (!listener || options?.signal?.aborted) return;
    const listeners = this.#listeners.get(type) ?? new Map();
    if (!listeners.has(listener))
      this.#listeners.set(type, listeners.set(listener, Boolean(options?.once)));
    options?.signal?.addEventListener("abort", () => listeners.delete(listener));
  }

  /** @param {string} type @param {unknown} listener */
  removeEventListener(type, listener) {
    this.#listeners.get(type)?.delete(listener);
  }

  /** @param {Event} event */
  dispatchEvent(event) {
    const listeners = this.#listeners.get(event.type) ?? new Map();
    event.target = event.currentTarget = this;
    for (const [listener, once] of Array.from(listeners)) {
      if (stopped.has(event) || !listeners.has(listener)) continue;
      if (once) listeners.delete(listener);
      try {
        if (typeof listener === "function") listener.call(this, event);
        else listener.handleEvent(event);
      } catch (error) {
        nextTick(() => {
          throw error;
        });
      }
    }
    event.currentTarget = null;
    return !event.defaultPrevented;
  }
}

/** @type {WeakMap<AbortSignal, unknown>} */
const reasons = new WeakMap();

/** @param {AbortSignal} signal @param {unknown} reason */
function abort(signal, reason = domException("This operation was aborted", "AbortError")) {
  if (signal.aborted) return signal;
  reasons.set(signal, reason);
  const event = new Event("abort");
  Reflect.get(signal, "onabort")?.call(signal, event);
  signal.dispatchEvent(event);
  return signal;
}

export class AbortSignal extends EventTarget {
  /** @param {unknown} [reason] */
  static abort(reason) {
    return abort(new AbortSignal(), reason);
  }

  /** @param {number} delay */
  static timeout(delay) {
    const signal = new AbortSignal();
    const expire = () =>
      abort(signal, domException("The operation was aborted due to timeout", "TimeoutError"));
    timers.setTimeout(expire, delay).unref();
    return signal;
  }

  /** @param {Iterable<AbortSignal>} sources */
  static any(sources) {
    const signal = new AbortSignal();
    for (const source of sources) {
      if (source.aborted) return abort(signal, source.reason);
      source.addEventListener("abort", () => abort(signal, source.reason));
    }
    return signal;
  }

  get aborted() {
    return reasons.has(this);
  }

  get reason() {
    return reasons.get(this);
  }

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }
}

export class AbortController {
  signal = new AbortSignal();

  /** @param {unknown} [reason] */
  abort(reason) {
    abort(this.signal, reason);
  }
}

tagClasses([Event, CustomEvent, EventTarget, AbortSignal, AbortController]);
