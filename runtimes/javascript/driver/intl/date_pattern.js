// Chooses the pattern for a date: the locale's nearest one, with each field at the width asked for.

import { callForText } from "../services.js";
import { knownForm } from "./date_forms.js";
import { ask, unsupported } from "./options.js";

/** @typedef {Record<string, any>} Fields */
/** @typedef {(request: object) => string} Lookup */

const LETTERS = /'[^']*'|([a-zA-Z])\1*/g;
/** @type {Record<string, number>} */
const WIDTHS = { numeric: 1, "2-digit": 2, short: 3, long: 4, narrow: 5 };
/** @type {Record<string, string>} */
const ZONES = {
  short: "z",
  long: "zzzz",
  shortOffset: "O",
  longOffset: "OOOO",
  shortGeneric: "v",
  longGeneric: "vvvv",
};
/** @type {Record<string, string>} */
const CYCLES = { K: "h11", h: "h12", H: "h23", k: "h24" };

/** @param {string} pattern @param {(run: string, letter: string) => string | undefined} change */
function mapFields(pattern, change) {
  return pattern.replace(LETTERS, (run, letter) => (letter ? (change(run, letter) ?? run) : run));
}

/** @param {string} pattern @param {string} letters @returns {string} The first such field. */
function fieldOf(pattern, letters) {
  return pattern.match(LETTERS)?.find((run) => letters.includes(run[0])) ?? "";
}

/** @param {Fields} fields @param {Lookup} lookup @param {string} locale */
function datePart(fields, lookup, locale) {
  const { weekday, era, year, month, day, dateStyle } = fields;
  if (dateStyle) {
    const request = {
      date: dateStyle === "full" ? "YMDE" : "YMD",
      length: dateStyle === "full" ? "long" : dateStyle,
    };
    return { request, pattern: lookup(request) };
  }
  const date = (year ? "Y" : "") + (month ? "M" : "") + (day ? "D" : "") + (weekday ? "E" : "");
  if (era && !year) throw unsupported("Intl.DateTimeFormat with an era but no year");
  if (!date) return undefined;
  const length = month === "long" ? "long" : WIDTHS[month] > 2 ? "medium" : "short";
  const request = { date, length, year: year && (era ? "era" : "full") };
  const known = era ? undefined : knownForm(locale, `${date} ${length}`);
  let pattern = known ?? lookup(request);
  // Some locales write a medium date in digits, and a name was asked for.
  if (!known && length === "medium" && fieldOf(pattern, "ML").length < 3)
    pattern = lookup({ ...request, length: "long" });
  pattern = mapFields(pattern, (run, letter) => {
    if (letter === "y") return year === "2-digit" ? "yy" : "y";
    if (letter === "d") return day === "2-digit" ? "dd" : run;
    if (letter === "G") return "G".repeat(era === "short" ? 1 : WIDTHS[era]);
    if ("Ec".includes(letter)) return letter.repeat(WIDTHS[weekday]);
    if (!"ML".includes(letter)) return run;
    // Chinese and Japanese number the month even in a long date.
    return month === "numeric" || (WIDTHS[month] > 2 && run.length < 3)
      ? run
      : letter.repeat(WIDTHS[month]);
  });
  return { request, pattern };
}

/** @param {Fields} fields @param {Lookup} lookup @param {string} hourLetter */
function timePart(fields, lookup, hourLetter) {
  const { hour, minute, second, fractionalSecondDigits, timeStyle } = fields;
  const zone = timeStyle
    ? { full: "zzzz", long: "z" }[String(timeStyle)]
    : ZONES[fields.timeZoneName];
  const fraction = fractionalSecondDigits ? `.${"S".repeat(fractionalSecondDigits)}` : "";
  if (!timeStyle && !hour) {
    if (!minute && !second && !fraction) return undefined;
    if (zone || !(second || !fraction))
      throw unsupported("Intl.DateTimeFormat with these time fields but no hour");
    return {
      request: { time: "second" },
      pattern: (minute && second ? "mm:ss" : minute ? "m" : "s") + fraction,
    };
  }
  if (hour && ((second && !minute) || (fraction && !second)))
    throw unsupported("Intl.DateTimeFormat with a gap in the time fields");
  const time = timeStyle
    ? timeStyle === "short"
      ? "minute"
      : "second"
    : second
      ? "second"
      : minute
        ? "minute"
        : "hour";
  const request = { time, zone: Boolean(zone) };
  const pattern = mapFields(lookup(request), (run, letter) => {
    if (letter in CYCLES) return hourLetter.repeat(hour === "2-digit" ? 2 : run.length);
    if (letter === "s") return run + fraction;
    return "zv".includes(letter) ? zone : run;
  });
  return { request, pattern };
}

/**
 * Joins two parts the way that the locale joins their unadjusted forms.
 * @param {{ request: object, pattern: string }} date
 * @param {{ request: object, pattern: string }} time
 * @param {Lookup} lookup
 */
function join(date, time, lookup) {
  const whole = lookup({ ...date.request, ...time.request });
  const runs = [...whole.matchAll(LETTERS)].filter((match) => match[1]);
  /** @param {string} own @param {string} letters Where `own` lies in the whole. */
  const extent = (own, letters) => {
    const exact = whole.indexOf(own);
    if (exact >= 0) return [exact, exact + own.length];
    const fields = runs.filter((match) => letters.includes(match[1]));
    return [fields[0].index, fields[fields.length - 1].index + fields[fields.length - 1][0].length];
  };
  const [dateStart, dateEnd] = extent(lookup(date.request), "GyMLdEc");
  const [timeStart, timeEnd] = extent(lookup(time.request), "abBhHkKmszv");
  return dateStart < timeStart
    ? whole.slice(0, dateStart) +
        date.pattern +
        whole.slice(dateEnd, timeStart) +
        time.pattern +
        whole.slice(timeEnd)
    : whole.slice(0, timeStart) +
        time.pattern +
        whole.slice(timeEnd, dateStart) +
        date.pattern +
        whole.slice(dateEnd);
}

/**
 * @param {{ locale: string, calendar?: string }} base
 * @param {Fields} fields
 * @param {{ hour12?: boolean, hourCycle?: string }} clock
 * @returns {{ pattern: string, hourCycle?: string }}
 */
export function choosePattern(base, fields, clock) {
  /** @param {object} request */
  const find = (request) => ask(() => callForText("date_pattern", { ...base, ...request }));
  const usual = CYCLES[fieldOf(find({ time: "minute" }), "KhHk")[0]];
  const twelve = usual === "h12" || usual === "h11";
  const chosen =
    clock.hour12 === undefined
      ? (clock.hourCycle ?? usual)
      : clock.hour12
        ? twelve
          ? usual
          : "h11"
        : twelve
          ? "h24"
          : usual;
  // ICU4X has no hours from 1 to 24, so the formatter makes those from 0 to 23.
  const cycle = chosen === "h24" ? "h23" : chosen;
  const hourLetter = Object.keys(CYCLES).find((letter) => CYCLES[letter] === cycle) ?? "H";
  /** @type {Lookup} */
  const lookup = (request) => find({ ...request, hourCycle: cycle });

  const date = datePart(fields, lookup, base.locale);
  const time = timePart(fields, lookup, hourLetter);
  const hourCycle = fields.hour || fields.timeStyle ? chosen : undefined;
  if (!date) return { pattern: time?.pattern ?? "", hourCycle };
  if (time && fieldOf(date.pattern, "Ec") === date.pattern)
    return { pattern: `${date.pattern} ${time.pattern}`, hourCycle };
  if (time) return { pattern: join(date, time, lookup), hourCycle };
  if (!fields.timeZoneName) return { pattern: date.pattern };
  return {
    pattern: join(
      date,
      { request: { time: "minute" }, pattern: ZONES[fields.timeZoneName] },
      lookup,
    ),
  };
}
