// The deprecated functions of `timers`, which make a timer of any object that has `_onTimeout`.

import { expectType, outOfRange } from "../errors/codes.js";
import { process } from "./process.js";
import { isTimer, timers } from "./timers.js";
import { deprecate } from "./util.js";

const LONGEST_DELAY = 2 ** 31 - 1;

/** @type {WeakMap<object, unknown>} */
const started = new WeakMap();

/** @param {any} item */
function stop(item) {
  timers.clearTimeout(isTimer(item) ? item : started.get(item));
}

/** @param {any} item */
function start(item) {
  if (isTimer(item)) return item.refresh();
  if (!(item._idleTimeout >= 0)) return undefined;
  stop(item);
  const timer = timers.setTimeout(() => item._onTimeout?.(), item._idleTimeout);
  started.set(item, timer);
  return timer;
}

export const active = deprecate(
  (/** @type {object} */ item) => void start(item),
  "timers.active() is deprecated. Please use timeout.refresh() instead.",
  "DEP0126",
);

export const _unrefActive = deprecate(
  (/** @type {object} */ item) => void start(item)?.unref(),
  "timers._unrefActive() is deprecated. Please use timeout.refresh() instead.",
  "DEP0127",
);

export const enroll = deprecate(
  (/** @type {any} */ item, /** @type {number} */ delay) => {
    expectType(delay, "msecs", "number");
    if (!(delay >= 0 && delay < Infinity))
      throw outOfRange("msecs", "a non-negative finite number", delay);
    if (delay > LONGEST_DELAY) {
      const message = `${delay} does not fit into a 32-bit signed integer.\nTimer duration was truncated to ${LONGEST_DELAY}.`;
      process.emitWarning(message, "TimeoutOverflowWarning");
    }
    stop(item);
    item._idleTimeout = Math.min(delay, LONGEST_DELAY);
  },
  "timers.enroll() is deprecated. Please use setTimeout instead.",
  "DEP0095",
);

export const unenroll = deprecate(
  (/** @type {any} */ item) => {
    stop(item);
    item._idleTimeout = -1;
  },
  "timers.unenroll() is deprecated. Please use clearTimeout instead.",
  "DEP0096",
);
