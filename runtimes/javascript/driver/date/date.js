// `Date`. The engine's own stays in UTC and holds the time. All that reads text or depends on the
// local zone is replaced here.

import { defineHidden, toPrimitive } from "../properties.js";
import { FIELDS, WEEKDAY, fieldOf, fieldsOf, timeOf, wordsOf } from "./calendar.js";
import { parseDate } from "./parse.js";
import { isUtc, localZone } from "./zone.js";

const EngineDate = Date;
const prototype = /** @type {any} */ (Date.prototype);
const { apply, construct } = Reflect;

/** @param {Function} method @returns {(date: unknown, ...args: unknown[]) => any} */
const unbound = (method) => Function.prototype.call.bind(method);
const getTime = unbound(prototype.getTime);
const setTime = unbound(prototype.setTime);

/** @param {number} time */
const toLocal = (time) => time + localZone().offsetAt(time);

/** @param {number} year The constructor and `setYear` take a year under 100 to be in the 1900s. */
const withCentury = (year) => (year > -1 && year < 100 ? 1900 + Math.trunc(year) : year);

/** @param {any} value The constructor's only argument. */
function timeFrom(value) {
  if (typeof value === "string") return parseDate(value);
  if (Object(value) !== value) return value;
  try {
    return getTime(value);
  } catch {
    // It is not a date.
    return timeFrom(toPrimitive(value, "default"));
  }
}

/** @param {any[]} values */
function timeFromFields(values) {
  const fields = [0, 0, 1, 0, 0, 0, 0];
  for (let at = 0; at < 7 && at < values.length; at++) fields[at] = +values[at];
  fields[0] = withCentury(fields[0]);
  return localZone().toUtc(timeOf(fields));
}

/** @type {any} */
const LocalDate = function Date(/** @type {any[]} */ ...values) {
  if (!new.target) return describeWhole(EngineDate.now());
  if (values.length === 1) {
    if (typeof values[0] !== "number") values[0] = timeFrom(values[0]);
    if (new.target === LocalDate) return new EngineDate(values[0]);
  } else if (values.length > 1 && !isUtc()) {
    values = [timeFromFields(values)];
  }
  return construct(EngineDate, values, new.target);
};

Object.defineProperties(LocalDate, {
  length: { value: EngineDate.length },
  prototype: { value: prototype, writable: false },
});
defineHidden(LocalDate, {
  now: EngineDate.now,
  /** @param {unknown} text */
  parse: (text) => parseDate(`${text}`),
  UTC: EngineDate.UTC,
});
defineHidden(prototype, { constructor: LocalDate });
defineHidden(globalThis, { Date: LocalDate });

/** @param {string} name @param {(this: unknown, ...values: any[]) => unknown} method */
function replace(name, method) {
  const { length } = prototype[name];
  Object.defineProperties(method, { name: { value: name }, length: { value: length } });
  defineHidden(prototype, { [name]: method });
}

/** @param {string} name @param {(time: number) => unknown} read @param {unknown} [ifInvalid] */
function replaceReader(name, read, ifInvalid = NaN) {
  replace(name, function () {
    const time = getTime(this);
    return Number.isNaN(time) ? ifInvalid : read(time);
  });
}

/** @param {unknown} date @param {number} first Into `FIELDS`. @param {any[]} values */
function setFields(date, first, values) {
  const time = getTime(date);
  // A setter takes its own field and the smaller ones of the date, or of the time.
  const count = Math.max(Math.min(values.length, (first < 3 ? 3 : 7) - first), 1);
  const numbers = Array.from({ length: count }, (_, at) => +values[at]);
  if (Number.isNaN(time) && first > 0) return NaN;
  const fields = fieldsOf(Number.isNaN(time) ? 0 : toLocal(time));
  fields.splice(first, count, ...numbers);
  return setTime(date, localZone().toUtc(timeOf(fields)));
}

FIELDS.forEach((field, index) => {
  const getInUtc = unbound(prototype[`getUTC${field}`]);
  replace(`get${field}`, function () {
    if (isUtc()) return getInUtc(this);
    const time = getTime(this);
    return Number.isNaN(time) ? NaN : fieldOf(toLocal(time), index);
  });
  if (index === WEEKDAY) return;
  const setInUtc = prototype[`setUTC${field}`];
  replace(`set${field}`, function (...values) {
    return isUtc() && values.length > 0
      ? apply(setInUtc, this, values)
      : setFields(this, index, values);
  });
});

replaceReader("getYear", (time) => fieldOf(toLocal(time), 0) - 1900);
replace("setYear", function (year) {
  return setFields(this, 0, [withCentury(+year)]);
});

/** @param {number} time Whole minutes east of UTC. */
const offsetMinutes = (time) => Math.trunc(localZone().offsetAt(time) / 60_000);
/** @param {number} number @param {number} [digits] */
const padded = (number, digits = 2) => `${Math.abs(number)}`.padStart(digits, "0");

/** @param {number} time */
function describeDay(time) {
  const local = toLocal(time);
  const year = fieldOf(local, 0);
  return `${wordsOf(local).day} ${year < 0 ? "-" : ""}${padded(year, 4)}`;
}

/** @param {number} time */
function describeClock(time) {
  const minutes = offsetMinutes(time);
  const offset = `${minutes < 0 ? "-" : "+"}${padded(Math.trunc(minutes / 60))}${padded(minutes % 60)}`;
  return `${wordsOf(toLocal(time)).clock} GMT${offset} (${localZone().nameAt(time)})`;
}

/** @param {number} time */
const describeWhole = (time) => `${describeDay(time)} ${describeClock(time)}`;

replaceReader("getTimezoneOffset", (time) => 0 - offsetMinutes(time));
replaceReader("toDateString", describeDay, "Invalid Date");
replaceReader("toTimeString", describeClock, "Invalid Date");
replaceReader("toString", describeWhole, "Invalid Date");
