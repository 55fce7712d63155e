// `mock.timers`: timers and a `Date` whose clock moves only when it is told to.

import {
  abortError,
  codedError,
  expectSignal,
  expectType,
  invalidType,
  invalidValue,
} from "../../errors/codes.js";
import { loadBuiltin } from "../../modules/builtins.js";
import { defineHidden } from "../../properties.js";

const APIS = ["setTimeout", "setInterval", "setImmediate", "Date"];
/** The delay of an immediate, which precedes every timer. */
const IMMEDIATE = -1;

/** @param {string} message */
const invalidState = (message) =>
  codedError(Error, "ERR_INVALID_STATE", `Invalid state: ${message}`);

/** @param {any} time @param {string} name */
function expectTime(time, name) {
  expectType(time, name, "number");
  if (!(time >= 0)) throw invalidValue(name, time, "must be a positive integer");
}

class Clock {
  /** @type {Map<number, Timeout>} */
  pending = new Map();
  lastId = 0;

  /** @param {number} now */
  constructor(now) {
    this.now = now;
  }

  /** @param {any} timer Or its number. */
  clear = (timer) => void this.pending.delete(Number(timer));

  /** @param {number} time */
  advance(time) {
    this.now += time;
    for (;;) {
      let first;
      for (const timer of this.pending.values())
        if (timer.runAt <= this.now && !(first && first.runAt <= timer.runAt)) first = timer;
      if (!first) return;
      if (first.repeats) first.runAt += Math.max(first.delay, 1);
      else this.clear(first);
      first.callback();
    }
  }
}

class Timeout {
  #clock;

  /** @param {Clock} clock @param {() => void} callback @param {any} delay @param {boolean} [repeats] */
  constructor(clock, callback, delay, repeats) {
    this.#clock = clock;
    this.id = ++clock.lastId;
    this.callback = callback;
    this.delay = Number(delay) || 0;
    this.repeats = repeats;
    this.runAt = clock.now + this.delay;
    clock.pending.set(this.id, this);
  }

  hasRef() {
    return true;
  }

  ref() {
    return this;
  }

  unref() {
    return this;
  }

  refresh() {
    this.runAt = this.#clock.now + this.delay;
    this.#clock.pending.set(this.id, this);
    return this;
  }

  [Symbol.toPrimitive]() {
    return this.id;
  }
}

/** @param {Clock} clock @param {unknown} delay @param {unknown} value @param {any} options */
function wait(clock, delay, value, options) {
  return new Promise((resolve, reject) => {
    const signal = options?.signal;
    expectSignal(signal, "options.signal");
    if (signal?.aborted) throw abortError(signal.reason);
    function finish() {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    }
    function abort() {
      clock.clear(timer);
      reject(abortError(signal.reason));
    }
    const timer = new Timeout(clock, finish, delay);
    signal?.addEventListener("abort", abort);
  });
}

/** @param {Clock} clock @param {unknown} delay @param {unknown} value @param {any} options */
async function* repeat(clock, delay, value, options) {
  const signal = options?.signal;
  expectSignal(signal, "options.signal");
  let ticks = 0;
  let wake = () => {};
  function tick() {
    if (!signal?.aborted) ticks++;
    wake();
  }
  const timer = new Timeout(clock, tick, delay, true);
  signal?.addEventListener("abort", tick);
  try {
    while (!signal?.aborted) {
      if (ticks === 0) await new Promise((resolve) => (wake = () => resolve(undefined)));
      for (; ticks > 0; ticks--) yield value;
    }
    throw abortError(signal.reason);
  } finally {
    clock.clear(timer);
    signal?.removeEventListener("abort", tick);
  }
}

/** @param {Clock} clock */
function mockDate(clock) {
  /** @param {unknown[]} args */
  function MockDate(...args) {
    if (!new.target) return new Date(clock.now).toString();
    return Reflect.construct(Date, args.length > 0 ? args : [clock.now], new.target);
  }
  MockDate.prototype = Date.prototype;
  MockDate.isMock = true;
  return defineHidden(MockDate, {
    name: "Date",
    now: () => clock.now,
    parse: Date.parse,
    UTC: Date.UTC,
    toString: () => "function Date() { [native code] }",
  });
}

/** @param {Clock} clock @returns {Record<string, Function[]>} For each name, with a callback and with a promise. */
const mockTimers = (clock) => ({
  setTimeout: [
    /** @param {Function} run @param {unknown} delay @param {unknown[]} args */
    (run, delay, ...args) => new Timeout(clock, () => run(...args), delay),
    wait.bind(undefined, clock),
  ],
  setInterval: [
    /** @param {Function} run @param {unknown} delay @param {unknown[]} args */
    (run, delay, ...args) => new Timeout(clock, () => run(...args), delay, true),
    repeat.bind(undefined, clock),
  ],
  setImmediate: [
    /** @param {Function} run @param {unknown[]} args */
    (run, ...args) => new Timeout(clock, () => run(...args), IMMEDIATE),
    wait.bind(undefined, clock, IMMEDIATE),
  ],
});

export class MockTimers {
  /** @type {Clock | undefined} */
  #clock;
  /** @type {[object, string, PropertyDescriptor][]} */
  #replaced = [];

  /** @param {any} [options] */
  enable(options) {
    if (this.#clock) throw invalidState("MockTimers is already enabled!");
    const { apis = APIS, now = 0 } = options ?? {};
    if (!Array.isArray(apis)) throw invalidType("options.apis", "an instance of Array", apis);
    for (const api of apis)
      if (!APIS.includes(api)) throw invalidValue("options.apis", api, "is not supported");
    const time = now instanceof Date ? now.getTime() : now;
    expectTime(time, "now");
    const clock = (this.#clock = new Clock(time));
    if (apis.includes("Date")) this.#replace(globalThis, "Date", mockDate(clock));
    for (const [name, [withCallback, withPromise]] of Object.entries(mockTimers(clock))) {
      if (!apis.includes(name)) continue;
      this.#replace(loadBuiltin("timers/promises"), name, withPromise);
      for (const holder of [globalThis, loadBuiltin("timers")]) {
        this.#replace(holder, name, withCallback);
        this.#replace(holder, name.replace("set", "clear"), clock.clear);
      }
    }
  }

  /** @param {object} holder @param {string} name @param {unknown} value */
  #replace(holder, name, value) {
    this.#replaced.push([holder, name, Object.getOwnPropertyDescriptor(holder, name) ?? {}]);
    Object.defineProperty(holder, name, { value, writable: true });
  }

  #enabledClock() {
    if (this.#clock) return this.#clock;
    throw invalidState("You should enable MockTimers first by calling the .enable function");
  }

  /** @param {number} [time] */
  tick(time = 1) {
    const clock = this.#enabledClock();
    expectTime(time, "time");
    clock.advance(time);
  }

  runAll() {
    const clock = this.#enabledClock();
    let latest = clock.now;
    for (const { runAt } of clock.pending.values()) latest = Math.max(latest, runAt);
    clock.advance(latest - clock.now);
  }

  /** @param {number} [time] */
  setTime(time = 0) {
    expectTime(time, "time");
    this.#enabledClock().now = time;
  }

  reset() {
    for (const [holder, name, descriptor] of this.#replaced.splice(0))
      Reflect.defineProperty(holder, name, descriptor);
    this.#clock?.pending.clear();
    this.#clock = undefined;
  }

  [Symbol.dispose]() {
    this.reset();
  }
}
