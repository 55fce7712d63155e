// `performance`.

import { codedError } from "../errors/codes.js";
import { now } from "../loop.js";

/** @typedef {{ name: string, entryType: string, startTime: number, duration: number, detail: unknown }} Entry */

let origin = now();
/** @type {Entry[]} */
let entries = [];

/** @param {string | number} mark */
function timeOf(mark) {
  if (typeof mark === "number") return mark;
  const entry = entries.findLast(({ name, entryType }) => name === mark && entryType === "mark");
  if (entry) return entry.startTime;
  throw codedError(
    SyntaxError,
    "ERR_INVALID_PERFORMANCE_MARK",
    `The "${mark}" performance mark has not been set`,
  );
}

/** @param {Entry} entry */
function record(entry) {
  entries.push(entry);
  return entry;
}

/** @param {string} type */
const clearer = (type) => (/** @type {string | undefined} */ name) => {
  entries = entries.filter(
    (entry) => entry.entryType !== type || (name ?? entry.name) !== entry.name,
  );
};

export const performance = {
  timeOrigin: Date.now(),
  now: () => now() - origin,
  /** @param {string} name @param {{ startTime?: number, detail?: unknown }} [options] */
  mark: (name, { startTime = now() - origin, detail = null } = {}) =>
    record({ name, entryType: "mark", startTime, duration: 0, detail }),
  /** @param {string} name @param {any} [from] A mark, or options. @param {string} [to] */
  measure(name, from, to) {
    const {
      start,
      end,
      duration,
      detail = null,
    } = typeof from === "object" ? from : { start: from, end: to };
    const startTime =
      start === undefined && duration !== undefined ? timeOf(end) - duration : timeOf(start ?? 0);
    return record({
      name,
      entryType: "measure",
      startTime,
      duration: duration ?? timeOf(end ?? now() - origin) - startTime,
      detail,
    });
  },
  getEntries: () => entries.toSorted((a, b) => a.startTime - b.startTime),
  /** @param {string} name @param {string} [type] @returns {Entry[]} */
  getEntriesByName: (name, type) =>
    performance
      .getEntries()
      .filter((entry) => entry.name === name && (type ?? entry.entryType) === entry.entryType),
  /** @param {string} type @returns {Entry[]} */
  getEntriesByType: (type) => performance.getEntries().filter((entry) => entry.entryType === type),
  clearMarks: clearer("mark"),
  clearMeasures: clearer("measure"),
};

/** Time counts from an interpreter's first request, not from when the image was built. */
export function restartClock() {
  origin = now();
  performance.timeOrigin = Date.now();
}
