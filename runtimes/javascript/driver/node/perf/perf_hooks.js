// `perf_hooks`, and its histograms. These keep every value exactly, where Node's round.

import {
  expectInteger,
  expectObject,
  expectType,
  invalidType,
  outOfRange,
} from "../../errors/codes.js";
import { custom, inspect } from "../../inspect/inspect.js";
import { now } from "../../loop.js";
import { numbers } from "../constants.js";
import { timers } from "../timers.js";
import * as entries from "./entries.js";
import { Performance, performance } from "./performance.js";

const NO_MINIMUM = 2n ** 63n - 1n;
const NANOSECONDS_IN_MS = 1e6;

/** @type {(histogram: Histogram, value: number, times?: number) => void} */
let addTo;
/** @type {(histogram: Histogram) => Map<number, number>} */
let countsOf;

class Histogram {
  /** @type {Map<number, number>} How often each value was recorded. */
  #counts = new Map();
  #highest;
  #exceeds = 0;

  static {
    countsOf = (histogram) => histogram.#counts;
    addTo = (histogram, value, times = 1) => {
      if (value > histogram.#highest) histogram.#exceeds += times;
      else histogram.#counts.set(value, (histogram.#counts.get(value) ?? 0) + times);
    };
    for (const name of ["count", "exceeds", "max", "min"]) {
      Object.defineProperty(this.prototype, `${name}BigInt`, {
        get() {
          return name === "min" && this.count === 0 ? NO_MINIMUM : BigInt(this[name]);
        },
      });
    }
  }

  constructor(highest = Infinity) {
    this.#highest = highest;
  }

  /** @param {(value: number) => number} term */
  #sum(term) {
    return [...this.#counts].reduce((sum, [value, times]) => sum + term(value) * times, 0);
  }

  get count() {
    return this.#sum(() => 1);
  }

  get exceeds() {
    return this.#exceeds;
  }

  get min() {
    return [...this.#counts.keys()].reduce((a, b) => Math.min(a, b), Number(NO_MINIMUM));
  }

  get max() {
    return [...this.#counts.keys()].reduce((a, b) => Math.max(a, b), 0);
  }

  get mean() {
    return this.#sum((value) => value) / this.count;
  }

  get stddev() {
    const { mean } = this;
    return Math.sqrt(this.#sum((value) => (value - mean) ** 2) / this.count);
  }

  /** The steps halve what is left, until they reach the largest value. */
  get percentiles() {
    const { count, min, max } = this;
    const found = new Map(count === 0 ? [] : [[0, min]]);
    for (let left = 50, last = min; count > 0 && last < max; left /= 2)
      found.set(100 - left, (last = this.#valueAt(Math.ceil(count * (1 - left / 100)))));
    return found.set(100, max);
  }

  get percentilesBigInt() {
    return new Map(Array.from(this.percentiles, ([share, value]) => [share, BigInt(value)]));
  }

  /** @param {number} share */
  percentile(share) {
    expectType(share, "percentile", "number");
    if (!(share > 0 && share <= 100)) throw outOfRange("percentile", "> 0 && <= 100", share);
    return this.#valueAt(Math.round((share / 100) * this.count));
  }

  /** @param {number} rank Counted from 1. */
  #valueAt(rank) {
    let wanted = rank;
    const sorted = [...this.#counts].toSorted(([a], [b]) => a - b);
    return sorted.find(([, times]) => (wanted -= times) <= 0)?.[0] ?? 0;
  }

  /** @param {number} share */
  percentileBigInt(share) {
    return BigInt(this.percentile(share));
  }

  reset() {
    this.#counts.clear();
    this.#exceeds = 0;
  }

  toJSON() {
    const { count, min, max, mean, exceeds, stddev, percentiles } = this;
    return { count, min, max, mean, exceeds, stddev, percentiles: Object.fromEntries(percentiles) };
  }

  /** @param {number} depth @param {object} options */
  [custom](depth, options) {
    return depth < 0 ? this : `Histogram ${inspect(this.toJSON(), options)}`;
  }
}

class RecordableHistogram extends Histogram {
  /** @type {number | undefined} */
  #last;

  /** @param {number | bigint} value */
  record(value) {
    const number = typeof value === "bigint" ? Number(value) : value;
    addTo(this, expectInteger(number, "val", 1, Number.MAX_SAFE_INTEGER));
  }

  recordDelta() {
    const time = now();
    if (this.#last !== undefined) addTo(this, Math.ceil((time - this.#last) * NANOSECONDS_IN_MS));
    this.#last = time;
  }

  /** @param {unknown} other */
  add(other) {
    if (!(other instanceof RecordableHistogram))
      throw invalidType("other", "an instance of RecordableHistogram", other);
    for (const [value, times] of countsOf(other)) addTo(this, value, times);
  }
}

/** @param {any} [options] */
function createHistogram(options = {}) {
  expectObject(options, "options");
  const { lowest = 1, highest = Number.MAX_SAFE_INTEGER, figures = 3 } = options;
  for (const [name, value] of Object.entries({ lowest, highest }))
    if (typeof value !== "bigint")
      expectInteger(value, `options.${name}`, 1, Number.MAX_SAFE_INTEGER);
  expectInteger(figures, "options.figures", 1, 5);
  return new RecordableHistogram(Number(highest));
}

/** @param {any} [options] */
function monitorEventLoopDelay(options = {}) {
  expectObject(options, "options");
  const resolution = expectInteger(
    options.resolution ?? 10,
    "options.resolution",
    1,
    Number.MAX_SAFE_INTEGER,
  );
  const histogram = new Histogram();
  /** @type {any} */
  let timer;
  function enable() {
    if (timer) return false;
    let last = now();
    timer = timers
      .setInterval(() => {
        const time = now();
        addTo(histogram, Math.ceil((time - last) * NANOSECONDS_IN_MS));
        last = time;
      }, resolution)
      .unref();
    return true;
  }
  function disable() {
    const wasEnabled = Boolean(timer?.close());
    timer = undefined;
    return wasEnabled;
  }
  return Object.assign(histogram, { enable, disable });
}

export const perfHooks = {
  ...Object.fromEntries(Object.entries(entries).filter(([name]) => name.startsWith("Performance"))),
  Performance,
  constants: numbers(
    "NODE_PERFORMANCE_GC_",
    `MAJOR=4 MINOR=1 INCREMENTAL=8 WEAKCB=16 FLAGS_NO=0 FLAGS_CONSTRUCT_RETAINED=2 FLAGS_FORCED=4
    FLAGS_SYNCHRONOUS_PHANTOM_PROCESSING=8 FLAGS_ALL_AVAILABLE_GARBAGE=16
    FLAGS_ALL_EXTERNAL_MEMORY=32 FLAGS_SCHEDULE_IDLE=64`,
  ),
  createHistogram,
  monitorEventLoopDelay,
  performance,
};
