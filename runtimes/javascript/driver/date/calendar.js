// Between a time and its fields, with no zone. A local time can lie a little outside the range that
// the engine's `Date` allows, so distant times are moved by whole cycles of the calendar.

/** The Gregorian calendar repeats every 400 years, weekdays included. */
export const CYCLE_MS = 146_097 * 86_400_000;
export const DAY_MS = 86_400_000;
const NEAR_LIMIT_MS = 8e15;
const LAST_YEAR = 1_000_000;

const { UTC } = Date;
const { floor, trunc } = Math;

const scratch = new Date(0);
const engine = /** @type {any} */ (Date.prototype);
const setScratch = engine.setTime.bind(scratch);
const describeScratch = engine.toString.bind(scratch);

export const FIELDS = "FullYear Month Date Hours Minutes Seconds Milliseconds Day".split(" ");
export const WEEKDAY = 7;
/** @type {(() => number)[]} */
const readers = FIELDS.map((field) => engine[`getUTC${field}`].bind(scratch));

/** @param {number} time Puts it in the scratch date, and gives the cycles by which it was moved. */
function load(time) {
  const cycles = time > NEAR_LIMIT_MS ? 1 : time < -NEAR_LIMIT_MS ? -1 : 0;
  setScratch(time - cycles * CYCLE_MS);
  return cycles;
}

/** @param {number} time As in "Wed Jul 03" and "04:46:40". */
export function wordsOf(time) {
  load(time);
  const text = describeScratch();
  return { day: text.slice(0, 10), clock: text.slice(-17, -9) };
}

/** @param {number} time @param {number} index Into `FIELDS`. */
export function fieldOf(time, index) {
  const cycles = load(time);
  return index === 0 ? readers[0]() + 400 * cycles : readers[index]();
}

/** @param {number} time */
export const fieldsOf = (time) => FIELDS.map((_, index) => fieldOf(time, index));

/**
 * Each field may overflow into the next. A year under 100 means itself.
 * @param {number[]} fields In the order of `FIELDS`. The month counts from 0.
 */
export function timeOf(fields) {
  const [year, month] = [trunc(fields[0]), trunc(fields[1])];
  if (!(year >= -LAST_YEAR && year <= LAST_YEAR)) return NaN;
  const cycles = floor((year + month / 12) / 400) - 5;
  const start = UTC(year - 400 * cycles + floor(month / 12), ((month % 12) + 12) % 12);
  const day = start + cycles * CYCLE_MS + (trunc(fields[2]) - 1) * DAY_MS;
  const minutes = trunc(fields[3]) * 3_600_000 + trunc(fields[4]) * 60_000;
  return day + (minutes + trunc(fields[5]) * 1000 + trunc(fields[6]));
}
