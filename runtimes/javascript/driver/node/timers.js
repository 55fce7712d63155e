// `setTimeout` and its relatives, and `timers/promises`.

import { currentContext, enterContext } from "../async_context.js";
import {
  abortError,
  expectFunction,
  expectObject,
  expectSignal,
  expectType,
} from "../errors/codes.js";
import * as loop from "../loop.js";

const LONGEST_DELAY = 2 ** 31 - 1;
const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");

/** @type {Map<number, Timer>} Only those whose number was asked for. */
const numbered = new Map();
let lastNumber = 0;

/** @type {Timer | undefined} */
let running;

class Timer {
  #args;
  #isImmediate;
  /** It stays in this context, whichever task refreshes it. */
  #context = currentContext();
  #number = 0;
  #referenced = true;
  #closed = false;
  #entry;

  /** @param {Function} callback @param {unknown[]} args @param {number} [delay] @param {boolean} [repeats] */
  constructor(callback, args, delay, repeats) {
    expectFunction(callback, "callback");
    // Packages read these, and some change them.
    this._idleTimeout = delay;
    /** @type {Function | null} */
    this._onTimeout = callback;
    this._repeat = repeats ? delay : null;
    this.#args = args;
    this.#isImmediate = delay === undefined;
    this.#entry = this.#schedule();
  }

  #schedule() {
    const entry = loop.schedule(() => this.#fire(), this._idleTimeout);
    entry.owner = this;
    return entry;
  }

  #fire() {
    if (!this._onTimeout) return;
    enterContext(this.#context);
    // oxlint-disable-next-line no-this-alias -- it is kept, not used in place of `this`
    if (!this.#isImmediate) running = this;
    try {
      Reflect.apply(this._onTimeout, this, this.#args);
    } finally {
      running = undefined;
      if (this._repeat && this._idleTimeout !== -1) {
        this._idleTimeout = this._repeat;
        this.refresh();
      }
    }
  }

  /** @param {any} value */
  static is(value) {
    return Object(value) === value && #entry in value;
  }

  /** Packages read this to tell whether a timer is still to fire. */
  get _destroyed() {
    return this.#closed || !(this.#entry.live || running === this);
  }

  ref() {
    loop.setReferenced(this.#entry, (this.#referenced = true));
    return this;
  }

  unref() {
    loop.setReferenced(this.#entry, (this.#referenced = false));
    return this;
  }

  hasRef() {
    return this.#referenced && (!this.#isImmediate || !this._destroyed);
  }

  refresh() {
    if (this.#closed) return this;
    loop.cancel(this.#entry);
    this.#entry = this.#schedule();
    loop.setReferenced(this.#entry, this.#referenced);
    return this;
  }

  close() {
    this.#closed = true;
    loop.cancel(this.#entry);
    numbered.delete(this.#number);
    return this;
  }

  [Symbol.dispose]() {
    this.close();
  }

  [Symbol.toPrimitive]() {
    numbered.set((this.#number ||= ++lastNumber), this);
    return this.#number;
  }
}

class Timeout extends Timer {}
class Immediate extends Timer {}

export const isTimer = Timer.is;

export function forgetTimers() {
  numbered.clear();
  running = undefined;
}

/** @returns {string[]} The kind of each timer that keeps the program alive. */
export function activeTimers() {
  const owners = new Set([running, ...loop.awaited().map((entry) => entry.owner)]);
  return [...owners]
    .filter((/** @type {any} */ timer) => timer?.hasRef() && !timer._destroyed)
    .map((/** @type {any} */ timer) =>
      timer._idleTimeout === undefined ? "Immediate" : "Timeout",
    );
}

/** @param {any} given */
function clamp(given) {
  const delay = given * 1;
  if (delay > LONGEST_DELAY) {
    const message = `${delay} does not fit into a 32-bit signed integer.\nTimeout duration was set to 1.`;
    loop.handlers.warning(Object.assign(new Error(message), { name: "TimeoutOverflowWarning" }));
  }
  return delay >= 1 && delay <= LONGEST_DELAY ? Math.trunc(delay) : 1;
}

/** @param {any} timer */
function clear(timer) {
  if (typeof timer === "number" || typeof timer === "string") numbered.get(Number(timer))?.close();
  else if (isTimer(timer) && !(timer instanceof Immediate)) timer.close();
}

export const timers = {
  /** @param {Function} callback @param {number} [delay] @param {unknown[]} args */
  setTimeout: (callback, delay, ...args) => new Timeout(callback, args, clamp(delay)),
  /** @param {Function} callback @param {number} [delay] @param {unknown[]} args */
  setInterval: (callback, delay, ...args) => new Timeout(callback, args, clamp(delay), true),
  /** @param {Function} callback @param {unknown[]} args */
  setImmediate: (callback, ...args) => new Immediate(callback, args),
  clearTimeout: clear,
  clearInterval: clear,
  /** @param {unknown} immediate */
  clearImmediate(immediate) {
    if (isTimer(immediate)) Object(immediate).close();
  },
};

/** @typedef {{ signal?: any, ref?: boolean }} WaitOptions */

/** @param {unknown} delay @param {any} options @returns {WaitOptions} */
function checked(delay, options = {}) {
  if (delay !== undefined) expectType(delay, "delay", "number");
  expectObject(options, "options");
  const { signal, ref = true } = options;
  expectSignal(signal, "options.signal");
  expectType(ref, "options.ref", "boolean");
  if (signal?.aborted) throw abortError(signal.reason);
  return { signal, ref };
}

/**
 * @param {{ delay: unknown } | undefined} time Without one it is an immediate.
 * @param {unknown} value
 * @param {WaitOptions} [options]
 */
function wait(time, value, options) {
  return new Promise((resolve, reject) => {
    const { signal, ref } = checked(time?.delay, options);
    const timer = new Timer(finish, [], time && clamp(time.delay));
    function finish() {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    }
    function abort() {
      timer.close();
      reject(abortError(signal.reason));
    }
    if (!ref) timer.unref();
    signal?.addEventListener("abort", abort, { once: true });
  });
}

export const timerPromises = {
  /** @param {number} [delay] @param {unknown} [value] @param {WaitOptions} [options] */
  setTimeout: (delay, value, options) => wait({ delay }, value, options),
  /** @param {unknown} [value] @param {WaitOptions} [options] */
  setImmediate: (value, options) => wait(undefined, value, options),
  /** @param {number} [delay] @param {unknown} [value] @param {WaitOptions} [options] */
  async *setInterval(delay, value, options) {
    const { signal, ref } = checked(delay, options);
    // The interval goes on while the consumer works, and no tick is lost.
    let ticks = 0;
    let wake = () => {};
    function tick() {
      ticks++;
      wake();
    }
    function abort() {
      timer.close();
      wake();
    }
    const timer = new Timer(tick, [], clamp(delay), true);
    if (!ref) timer.unref();
    signal?.addEventListener("abort", abort, { once: true });
    try {
      while (!signal?.aborted) {
        if (ticks === 0) await new Promise((resolve) => (wake = () => resolve(undefined)));
        for (; ticks > 0; ticks--) yield value;
      }
      throw abortError(signal.reason);
    } finally {
      timer.close();
      signal?.removeEventListener("abort", abort);
    }
  },
  scheduler: {
    /** @param {number} delay @param {WaitOptions} [options] */
    wait: (delay, options) => wait({ delay }, undefined, options),
    yield: () => wait(undefined, undefined),
  },
};

Object.defineProperty(timers.setTimeout, PROMISIFIED, {
  value: timerPromises.setTimeout,
  enumerable: true,
});
Object.defineProperty(timers.setImmediate, PROMISIFIED, { value: timerPromises.setImmediate });
