// Marks, measures and timed functions, and the observers of them.

import {
  codedError,
  expectArguments,
  expectFunction,
  expectObject,
  expectType,
  illegalConstructor,
  invalidType,
  invalidValue,
} from "../../errors/codes.js";
import { custom, inspect } from "../../inspect/inspect.js";
import { schedule } from "../../loop.js";
import { afterEachCell } from "../../modules/lazy.js";
import { tagClasses } from "../../properties.js";
import { structuredClone } from "../../web/clone.js";
import { domException } from "../../web/events.js";
import { performance } from "./performance.js";

/** @typedef {{ name: string, entryType: string, startTime: number, duration: number, detail: unknown }} Fields */

const OWN = Symbol("made by the runtime");
const TYPES = Object.freeze(["function", "mark", "measure"]);
const MILESTONES = /^(nodeStart|v8Start|environment|loopStart|loopExit|bootstrapComplete)$/;

/** @type {any[]} */
let timeline = [];
/** @type {Map<PerformanceObserver, { types: Set<string>, waiting: any[], callback: Function }>} */
const observers = new Map();
let isDeliveryDue = false;
afterEachCell(() => (isDeliveryDue = false));

export class PerformanceEntry {
  #fields;

  /** @param {symbol} key @param {Fields} fields */
  constructor(key, fields) {
    if (key !== OWN) throw illegalConstructor();
    this.#fields = fields;
  }

  static {
    for (const key of ["name", "entryType", "startTime", "duration", "detail"]) {
      Object.defineProperty(this.prototype, key, {
        /** @this {PerformanceEntry} */
        get() {
          return Reflect.get(this.#fields, key);
        },
        enumerable: true,
        configurable: true,
      });
    }
  }

  toJSON() {
    return { ...this.#fields };
  }

  /** @param {number} depth @param {object} options */
  [custom](depth, options) {
    return depth < 0 ? this : `${this.constructor.name} ${inspect(this.#fields, options)}`;
  }
}

/** @param {any} time @param {string} name */
function checkedTime(time, name) {
  expectType(time, name, "number");
  if (time >= 0) return time;
  throw codedError(
    TypeError,
    "ERR_PERFORMANCE_INVALID_TIMESTAMP",
    `${time} is not a valid timestamp`,
  );
}

export class PerformanceMark extends PerformanceEntry {
  /** @param {string} name @param {any} [options] */
  constructor(name, options) {
    expectArguments(arguments.length, "name");
    if (MILESTONES.test(`${name}`)) throw invalidValue("name", name);
    expectObject(options ?? {}, "options");
    const startTime = checkedTime(options?.startTime ?? performance.now(), "startTime");
    const detail = structuredClone(options?.detail ?? null);
    super(OWN, { name: `${name}`, entryType: "mark", startTime, duration: 0, detail });
  }
}

export class PerformanceMeasure extends PerformanceEntry {}
export class PerformanceResourceTiming extends PerformanceEntry {}

/** @param {any[]} entries @param {string} [name] @param {string} [type] */
const select = (entries, name, type) =>
  entries
    .filter(
      (entry) =>
        (name ?? entry.name) === entry.name && (type ?? entry.entryType) === entry.entryType,
    )
    .toSorted((a, b) => a.startTime - b.startTime);

export class PerformanceObserverEntryList {
  #entries;

  /** @param {symbol} key @param {() => any[]} entries */
  constructor(key, entries) {
    if (key !== OWN) throw illegalConstructor();
    this.#entries = entries;
  }

  getEntries() {
    return select(this.#entries());
  }

  /** @param {string} name @param {string} [type] */
  getEntriesByName(name, type) {
    expectArguments(arguments.length, "name");
    return select(this.#entries(), `${name}`, type);
  }

  /** @param {string} type */
  getEntriesByType(type) {
    expectArguments(arguments.length, "type");
    return select(this.#entries(), undefined, `${type}`);
  }
}

const whole = new PerformanceObserverEntryList(OWN, () => timeline);
export const getEntries = whole.getEntries.bind(whole);
export const getEntriesByName = whole.getEntriesByName.bind(whole);
export const getEntriesByType = whole.getEntriesByType.bind(whole);

function deliverSoon() {
  if (isDeliveryDue) return;
  isDeliveryDue = true;
  schedule(() => {
    isDeliveryDue = false;
    for (const [observer, { callback }] of observers) {
      const entries = observer.takeRecords();
      if (entries.length > 0)
        callback.call(observer, new PerformanceObserverEntryList(OWN, () => entries), observer);
    }
  });
}

export class PerformanceObserver {
  #callback;

  static get supportedEntryTypes() {
    return TYPES;
  }

  /** @param {Function} callback */
  constructor(callback) {
    expectFunction(callback, "callback");
    this.#callback = callback;
  }

  /** As in a browser, a type that is not in `supportedEntryTypes` never arrives. @param {any} [options] */
  observe(options = {}) {
    expectObject(options, "options");
    const { entryTypes, type, buffered } = options;
    if (entryTypes === undefined && type === undefined)
      expectArguments(0, "options.entryTypes", "options.type");
    if (entryTypes !== undefined && !Array.isArray(entryTypes))
      throw invalidType("options.entryTypes", "an instance of Array", entryTypes);
    const { types = [], waiting = [] } = observers.get(this) ?? {};
    const past = buffered && type ? select(timeline, undefined, type) : [];
    observers.set(this, {
      types: new Set(entryTypes ?? [...types, type]),
      waiting: [...waiting, ...past],
      callback: this.#callback,
    });
    if (past.length > 0) deliverSoon();
  }

  disconnect() {
    observers.delete(this);
  }

  takeRecords() {
    return observers.get(this)?.waiting.splice(0) ?? [];
  }
}
tagClasses([
  PerformanceMark,
  PerformanceMeasure,
  PerformanceResourceTiming,
  PerformanceObserver,
  PerformanceObserverEntryList,
]);

/** @param {any} entry */
function record(entry) {
  if (entry.entryType !== "function") timeline.push(entry);
  for (const { types, waiting } of observers.values()) {
    if (!types.has(entry.entryType)) continue;
    waiting.push(entry);
    deliverSoon();
  }
  return entry;
}

/** @param {[string, any?]} args */
export const mark = (...args) => record(new PerformanceMark(...args));

/** @param {unknown} point A time, or the name of a mark. @returns {number} */
function timeOf(point) {
  if (typeof point === "number") return checkedTime(point, "time");
  const name = `${point}`;
  if (MILESTONES.test(name)) return Reflect.get(performance.nodeTiming, name);
  const found = timeline.findLast((entry) => entry.name === name && entry.entryType === "mark");
  if (found) return found.startTime;
  throw domException(`The "${name}" performance mark has not been set`, "SyntaxError");
}

/** @param {string} name @param {any} [from] A mark, or options. @param {string} [to] */
export function measure(name, from, to) {
  expectType(name, "name", "string");
  const hasOptions = typeof from === "object" && from !== null;
  const {
    start,
    end = to,
    duration,
    detail = null,
  } = hasOptions ? from : { start: from ?? undefined };
  if (start !== undefined && end !== undefined && duration !== undefined) {
    const message = "Must not have options.start, options.end, and options.duration specified";
    throw codedError(TypeError, "ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS", message);
  }
  const hasLength = duration !== undefined && (start ?? end) !== undefined;
  const startTime = hasLength && start === undefined ? timeOf(end) - duration : timeOf(start ?? 0);
  return record(
    new PerformanceMeasure(OWN, {
      name,
      entryType: "measure",
      startTime,
      duration: hasLength ? duration : timeOf(end ?? performance.now()) - startTime,
      detail: structuredClone(detail),
    }),
  );
}

/** @param {string} type */
const clearer = (type) => (/** @type {unknown} */ name) => {
  const wanted = name === undefined ? undefined : `${name}`;
  timeline = timeline.filter(
    (entry) => entry.entryType !== type || (wanted ?? entry.name) !== entry.name,
  );
};
export const clearMarks = clearer("mark");
export const clearMeasures = clearer("measure");
export const clearResourceTimings = clearer("resource");

/** @param {Function} original @param {{ histogram?: any }} [options] */
export function timerify(original, { histogram } = {}) {
  expectFunction(original, "fn");
  if (histogram !== undefined && typeof histogram?.record !== "function")
    throw invalidType("options.histogram", "an instance of RecordableHistogram", histogram);
  /** @this {unknown} @param {unknown[]} args @returns {unknown} */
  function timerified(...args) {
    const startTime = performance.now();
    function finish() {
      const duration = performance.now() - startTime;
      histogram?.record(Math.max(Math.ceil(duration * 1e6), 1));
      const fields = {
        name: original.name,
        entryType: "function",
        startTime,
        duration,
        detail: args,
      };
      record(Object.assign(new PerformanceEntry(OWN, fields), args));
    }
    const result = new.target
      ? Reflect.construct(original, args)
      : Reflect.apply(original, this, args);
    if (!new.target && typeof result?.finally === "function") return result.finally(finish);
    finish();
    return result;
  }
  return Object.defineProperties(timerified, {
    length: { value: original.length },
    name: { value: `timerified ${original.name}` },
  });
}
