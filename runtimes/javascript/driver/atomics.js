// `Atomics`. With one thread every operation is atomic, and only `waitAsync` can be notified.

import { brandOf } from "./engine.js";
import { unavailable } from "./errors/codes.js";
import { host } from "./host.js";
import * as loop from "./loop.js";
import { afterEachCell } from "./modules/lazy.js";
import { defineHidden } from "./properties.js";

const INTEGER_ARRAY = /^(Big)?(Int|Uint)\d+Array$/;
const WAITABLE_ARRAY = /^(Int32|BigInt64)Array$/;

/** @type {Set<{ buffer: object, offset: number, wake: (outcome: string) => void }>} */
const waiters = new Set();
afterEachCell(() => {
  if (waiters.size > 0) waiters.clear();
});

/** @param {any} value */
const toInteger = (value) => Math.trunc(+value) || 0;

/** @param {any} array @param {unknown} index @param {RegExp} [kinds] @returns {number} */
function checkedIndex(array, index, kinds = INTEGER_ARRAY) {
  if (!kinds.test(brandOf(array))) {
    const wanted = kinds === INTEGER_ARRAY ? "an integer" : "an int32 or BigInt64";
    throw new TypeError(`${Object.prototype.toString.call(array)} is not ${wanted} typed array.`);
  }
  if (array.buffer.detached)
    throw new TypeError("Cannot perform Atomics on a detached ArrayBuffer");
  const { length } = array;
  const at = toInteger(index);
  if (at < 0 || at >= length) throw new RangeError("Invalid atomic access index");
  return at;
}

/** @param {any} array @param {any} value @returns {any} A whole number of the array's type. */
function operand(array, value) {
  if (!brandOf(array).startsWith("Big")) return toInteger(value);
  if (typeof value === "number") throw new TypeError(`Cannot convert ${value} to a BigInt`);
  return BigInt(value);
}

/** @param {any} array @param {unknown} value @returns {any} What the array would hold for it. */
const wrapped = (array, value) => array.constructor.of(operand(array, value))[0];

/** @param {(old: any, value: any) => unknown} combine */
const updater =
  (combine) =>
  (/** @type {any} */ array, /** @type {unknown} */ index, /** @type {unknown} */ value) => {
    const at = checkedIndex(array, index);
    const given = wrapped(array, value);
    const old = array[at];
    array[at] = combine(old, given);
    return old;
  };

/**
 * @param {any} array @param {unknown} index @param {unknown} value @param {any} timeout
 * @returns {{ at: number, milliseconds: number, isEqual: boolean }}
 */
function prepareWait(array, index, value, timeout) {
  if (brandOf(array?.buffer) !== "SharedArrayBuffer")
    throw new TypeError(`${Object.prototype.toString.call(array)} is not a shared typed array.`);
  const at = checkedIndex(array, index, WAITABLE_ARRAY);
  const expected = wrapped(array, value);
  const time = +timeout;
  const milliseconds = Number.isNaN(time) ? Infinity : Math.max(time, 0);
  return { at, milliseconds, isEqual: array[at] === expected };
}

/** @param {any} array @param {number} at */
const offsetOf = (array, at) => array.byteOffset + at * array.BYTES_PER_ELEMENT;

const operations = {
  /** @param {any} array @param {unknown} index */
  load: (array, index) => array[checkedIndex(array, index)],
  /** @param {any} array @param {unknown} index @param {unknown} value */
  store: (array, index, value) => (array[checkedIndex(array, index)] = operand(array, value)),
  add: updater((old, value) => old + value),
  sub: updater((old, value) => old - value),
  and: updater((old, value) => old & value),
  or: updater((old, value) => old | value),
  xor: updater((old, value) => old ^ value),
  exchange: updater((_, value) => value),

  /** @param {any} array @param {unknown} index @param {unknown} expected @param {unknown} replacement */
  compareExchange(array, index, expected, replacement) {
    const at = checkedIndex(array, index);
    const [wanted, value] = [wrapped(array, expected), wrapped(array, replacement)];
    const old = array[at];
    if (old === wanted) array[at] = value;
    return old;
  },

  /** @param {unknown} size */
  isLockFree: (size) => [1, 2, 4, 8].includes(toInteger(size)),

  /** @param {any} array @param {unknown} index @param {unknown} value @param {unknown} timeout */
  wait(array, index, value, timeout) {
    const { milliseconds, isEqual } = prepareWait(array, index, value, timeout);
    if (!isEqual) return "not-equal";
    if (milliseconds === Infinity)
      throw unavailable("Atomics.wait without a timeout", "there is no other thread to end it");
    host.sleep(milliseconds);
    return "timed-out";
  },

  /** @param {any} array @param {unknown} index @param {unknown} value @param {unknown} timeout */
  waitAsync(array, index, value, timeout) {
    const { at, milliseconds, isEqual } = prepareWait(array, index, value, timeout);
    if (!isEqual) return { async: false, value: "not-equal" };
    if (milliseconds === 0) return { async: false, value: "timed-out" };
    const outcome = new Promise((resolve) => {
      const timer = milliseconds < Infinity && loop.schedule(() => wake("timed-out"), milliseconds);
      const waiter = { buffer: array.buffer, offset: offsetOf(array, at), wake };
      /** @param {string} how */
      function wake(how) {
        if (timer) loop.cancel(timer);
        waiters.delete(waiter);
        resolve(how);
      }
      waiters.add(waiter);
    });
    return { async: true, value: outcome };
  },

  /** @param {any} array @param {unknown} index @param {unknown} count */
  notify(array, index, count) {
    const offset = offsetOf(array, checkedIndex(array, index, WAITABLE_ARRAY));
    const most = count === undefined ? Infinity : Math.max(toInteger(count), 0);
    const here = [...waiters].filter(
      (each) => each.buffer === array.buffer && each.offset === offset,
    );
    const woken = here.slice(0, most);
    for (const { wake } of woken) wake("ok");
    return woken.length;
  },
};

for (const [name, operation] of Object.entries(operations))
  Object.defineProperty(operation, "name", { value: name });

export const Atomics = defineHidden({}, operations);
Object.defineProperty(Atomics, Symbol.toStringTag, { value: "Atomics", configurable: true });
