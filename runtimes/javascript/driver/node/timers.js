// `setTimeout` and its relatives, and `timers/promises`.

import { abortError, expectFunction } from "../errors/codes.js";
import * as loop from "../loop.js";

const LONGEST_DELAY = 2 ** 31 - 1;
const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");

/** @type {Map<number, Timer>} Only those whose number was asked for. */
const numbered = new Map();
let lastNumber = 0;

class Timer {
  #run;
  #delay;
  #number = 0;
  #referenced = true;
  #closed = false;
  #entry;

  /** @param {Function} callback @param {unknown[]} args @param {number} [delay] @param {boolean} [repeats] */
  constructor(callback, args, delay, repeats) {
    expectFunction(callback, "callback");
    this.#delay = delay;
    this.#run = () => {
      try {
        Reflect.apply(callback, this, args);
      } finally {
        if (repeats) this.refresh();
      }
    };
    this.#entry = loop.schedule(this.#run, delay);
  }

  /** @param {any} value */
  static is(value) {
    return Object(value) === value && #entry in value;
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
    return this.#referenced;
  }

  refresh() {
    if (this.#closed) return this;
    loop.cancel(this.#entry);
    this.#entry = loop.schedule(this.#run, this.#delay);
    loop.setReferenced(this.#entry, this.#referenced);
    return this;
  }

  close() {
    this.#closed = true;
    loop.cancel(this.#entry);
    numbered.delete(this.#number);
    return this;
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
}

/** @param {any} delay */
const clamp = (delay) => (delay >= 1 && delay <= LONGEST_DELAY ? Math.trunc(delay) : 1);

/** @param {any} timer */
function clear(timer) {
  (isTimer(timer) ? timer : numbered.get(Number(timer)))?.close();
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
  clearImmediate: clear,
};

/** @typedef {{ signal?: any, ref?: boolean }} WaitOptions */

/** @param {number | undefined} delay @param {unknown} value @param {WaitOptions} [options] */
function wait(delay, value, { signal, ref = true } = {}) {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw abortError(signal.reason);
    const timer = new Timer(finish, [], delay);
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
  setTimeout: (delay, value, options) => wait(clamp(delay), value, options),
  /** @param {unknown} [value] @param {WaitOptions} [options] */
  setImmediate: (value, options) => wait(undefined, value, options),
  /** @param {number} [delay] @param {unknown} [value] @param {WaitOptions} [options] */
  async *setInterval(delay, value, options) {
    for (;;) yield wait(clamp(delay), value, options);
  },
  scheduler: {
    /** @param {number} delay @param {WaitOptions} [options] */
    wait: (delay, options) => wait(clamp(delay), undefined, options),
    yield: () => wait(undefined, undefined),
  },
};

Object.defineProperty(timers.setTimeout, PROMISIFIED, { value: timerPromises.setTimeout });
Object.defineProperty(timers.setImmediate, PROMISIFIED, { value: timerPromises.setImmediate });
