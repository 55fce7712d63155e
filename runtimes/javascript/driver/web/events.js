// `EventTarget` and `AbortController`.

import {
  codedError,
  expectArguments,
  expectInteger,
  expectSignal,
  illegalConstructor,
  invalidType,
} from "../errors/codes.js";
import { custom, inspect } from "../inspect/inspect.js";
import { nextTick } from "../loop.js";
import { timers } from "../node/timers.js";
import { tagClasses } from "../properties.js";
import { CustomEvent, Event, dispatchOf } from "./event.js";

const DOMException = Reflect.get(globalThis, "DOMException");

/** @param {string} message @param {string} name @returns {Error} */
export function domException(message, name) {
  const error = new DOMException(message, name);
  // The engine's own stack for it has no heading, and shows the driver's frames.
  Object(Error).captureStackTrace(error);
  return error;
}

/** @typedef {{ listener: any, capture: boolean, once: boolean, passive: boolean }} Entry */

/** @type {(target: EventTarget, type: string) => unknown[]} */
export let listenersOf;

/** @type {WeakSet<Function>} Listeners that run even after `stopImmediatePropagation`. */
export const unstoppable = new WeakSet();

/** @param {unknown} error */
function throwLater(error) {
  nextTick(() => {
    throw error;
  });
}

export class EventTarget {
  /** @type {Map<string, Set<Entry>>} */
  #entries = new Map();

  static {
    listenersOf = (target, type) =>
      Array.from(target.#entries.get(type) ?? [], (entry) => entry.listener);
  }

  /** @param {string} type @param {unknown} listener @param {boolean} capture */
  #find(type, listener, capture) {
    for (const entry of this.#entries.get(type) ?? [])
      if (entry.listener === listener && entry.capture === capture) return entry;
    return undefined;
  }

  /** @param {string} type @param {any} listener @param {any} [options] */
  addEventListener(type, listener, options) {
    expectArguments(arguments.length, "type", "listener");
    expectSignal(options?.signal, "options.signal");
    if (listener === undefined || listener === null) return;
    if (Object(listener) !== listener)
      throw invalidType("listener", "an instance of EventListener", listener);
    const [name, capture] = [`${type}`, options === true || Boolean(options?.capture)];
    if (options?.signal?.aborted || this.#find(name, listener, capture)) return;
    const [once, passive] = [Boolean(options?.once), Boolean(options?.passive)];
    const entries = this.#entries.get(name) ?? new Set();
    this.#entries.set(name, entries.add({ listener, capture, once, passive }));
    const remove = () => this.removeEventListener(name, listener, { capture });
    options?.signal?.addEventListener("abort", remove, { once: true });
  }

  /** @param {string} type @param {unknown} listener @param {any} [options] */
  removeEventListener(type, listener, options) {
    expectArguments(arguments.length, "type", "listener");
    // Unlike a browser, Node takes no bare flag here.
    const entry = this.#find(`${type}`, listener, options?.capture === true);
    if (entry) this.#entries.get(`${type}`)?.delete(entry);
  }

  /** @param {Event} event */
  dispatchEvent(event) {
    expectArguments(arguments.length, "event");
    if (!(event instanceof Event)) throw invalidType("event", "an instance of Event", event);
    const dispatch = dispatchOf(event);
    if (dispatch.underWay)
      throw codedError(
        Error,
        "ERR_EVENT_RECURSION",
        `The event "${event.type}" is already being dispatched`,
      );
    Object.assign(dispatch, { target: this, underWay: true });
    const entries = this.#entries.get(event.type) ?? new Set();
    for (const entry of Array.from(entries)) {
      if (!entries.has(entry) || (dispatch.stopped && !unstoppable.has(entry.listener))) continue;
      const { listener, once, passive } = entry;
      if (once) entries.delete(entry);
      dispatch.passive = passive;
      try {
        const result =
          typeof listener === "function"
            ? listener.call(this, event)
            : listener.handleEvent?.(event);
        if (typeof result?.then === "function") result.then(undefined, throwLater);
      } catch (error) {
        throwLater(error);
      }
    }
    dispatch.underWay = dispatch.passive = false;
    return !event.defaultPrevented;
  }
}

/** @type {WeakMap<AbortSignal, unknown>} */
const reasons = new WeakMap();
/** @type {WeakMap<AbortSignal, AbortSignal[]>} The signals that `any` has made from each. */
const followers = new WeakMap();
/** @type {WeakMap<AbortSignal, AbortSignal[]>} What each of those follows, through any others. */
const leaders = new WeakMap();
const OWN = Symbol("made by the runtime");

/** @param {AbortSignal} signal @param {unknown} reason */
function abort(signal, reason = domException("This operation was aborted", "AbortError")) {
  if (signal.aborted) return signal;
  reasons.set(signal, reason);
  const event = new Event("abort");
  dispatchOf(event).trusted = true;
  signal.dispatchEvent(event);
  for (const follower of followers.get(signal) ?? []) abort(follower, reason);
  followers.delete(signal);
  return signal;
}

export class AbortSignal extends EventTarget {
  /** @param {symbol} [key] */
  constructor(key) {
    if (key !== OWN) throw illegalConstructor();
    super();
  }

  /** @type {unknown} */
  #onabort = null;
  #callOnabort = (/** @type {Event} */ event) =>
    typeof this.#onabort === "function" && this.#onabort(event);

  get onabort() {
    return this.#onabort;
  }

  /** It takes its turn among the listeners from when it is first set. */
  set onabort(handler) {
    this.#onabort = handler;
    this.addEventListener("abort", this.#callOnabort);
  }

  /** @param {unknown} [reason] */
  static abort(reason) {
    return abort(new AbortSignal(OWN), reason);
  }

  /** @param {number} delay */
  static timeout(delay) {
    expectInteger(delay, "delay", 0, 2 ** 32 - 1);
    const signal = new AbortSignal(OWN);
    const expire = () =>
      abort(signal, domException("The operation was aborted due to timeout", "TimeoutError"));
    timers.setTimeout(expire, delay).unref();
    return signal;
  }

  /** @param {AbortSignal[]} sources */
  static any(sources) {
    if (!Array.isArray(sources)) throw invalidType("signals", "an instance of Array", sources);
    for (const [at, source] of sources.entries()) {
      if (!(source instanceof AbortSignal))
        throw invalidType(`signals[${at}]`, "an instance of AbortSignal", source);
    }
    const signal = new AbortSignal(OWN);
    const aborted = sources.find((source) => source.aborted);
    if (aborted) return abort(signal, aborted.reason);
    const roots = [...new Set(sources.flatMap((source) => leaders.get(source) ?? [source]))];
    leaders.set(signal, roots);
    for (const root of roots) {
      if (!followers.get(root)?.push(signal)) followers.set(root, [signal]);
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

  /** @param {number} depth @param {object} options */
  [custom](depth, options) {
    return depth < 0 ? this : `AbortSignal ${inspect({ aborted: this.aborted }, options)}`;
  }
}

export class AbortController {
  #signal = new AbortSignal(OWN);

  get signal() {
    return this.#signal;
  }

  /** @param {unknown} [reason] */
  abort(reason) {
    abort(this.#signal, reason);
  }

  /** @param {number} depth @param {object} options */
  [custom](depth, options) {
    return depth < 0 ? this : `AbortController ${inspect({ signal: this.signal }, options)}`;
  }
}

tagClasses([Event, CustomEvent, EventTarget, AbortSignal, AbortController]);
