// `Intl.DateTimeFormat`.

import { findZone, localZone } from "../date/zone.js";
import { loadDriverFile } from "../modules/lazy.js";
import { cached } from "./cldr.js";
import { STYLES, bestPattern, calendarOf, fieldsIn, mapFields } from "./date_pattern.js";
import { patternOf, skeletonOf } from "./date_pattern.js";
import { DateWriter } from "./date_writer.js";
import { chooseLocale } from "./negotiation.js";
import { numberData, numberingKeyword, numberingSystemOf } from "./number_data.js";
import { Options, defined, fill, joinParts, rangeParts, unsupported } from "./options.js";
import { CALENDARS, HOUR_LETTERS, calendarsOf, hourCycleOf } from "./regions.js";
import { canonicalList } from "./tags.js";

/** @typedef {Record<string, any>} Fields */

/** @param {string} letter */
const digits = (letter) => ({ "2-digit": letter + letter, numeric: letter });
/** @param {string} letter */
const names = (letter) => ({
  narrow: letter.repeat(5),
  long: letter.repeat(4),
  short: letter.repeat(3),
});

/** @type {Record<string, Record<string, string>>} How a skeleton asks for each value of each option. */
const FIELDS = {
  weekday: names("E"),
  era: names("G"),
  year: digits("y"),
  month: { ...names("M"), ...digits("M") },
  day: digits("d"),
  dayPeriod: names("B"),
  hour: digits("h"),
  minute: digits("m"),
  second: digits("s"),
  fractionalSecondDigits: { 3: "SSS", 2: "SS", 1: "S" },
  timeZoneName: {
    long: "zzzz",
    short: "z",
    longOffset: "OOOO",
    shortOffset: "O",
    longGeneric: "vvvv",
    shortGeneric: "v",
  },
};
const DATE_FIELDS = ["weekday", "year", "month", "day"];
const TIME_FIELDS = ["dayPeriod", "hour", "minute", "second", "fractionalSecondDigits"];
const HOURS = /[hHkK]/g;
const { now } = Date;

/** @param {Options} options @param {string} [wanted] By a method of `Date`: `date`, `time` or `both`. */
function readFields(options, wanted) {
  /** @type {Fields} */
  const fields = Object.create(null);
  for (const [name, values] of Object.entries(FIELDS)) {
    fields[name] =
      name === "fractionalSecondDigits"
        ? options.integer(name, 1, 3)
        : options.choice(name, Object.keys(values).join(" "));
  }
  const matcher = options.text("formatMatcher");
  if (matcher !== undefined && matcher !== "best fit")
    options.check("formatMatcher", matcher, "basic");
  const [dateStyle, timeStyle] = ["dateStyle", "timeStyle"].map((name) =>
    options.choice(name, STYLES.join(" ")),
  );
  if (dateStyle || timeStyle) {
    if (wanted === "date" && timeStyle) throw new TypeError("Invalid option : timeStyle");
    if (wanted === "time" && dateStyle) throw new TypeError("Invalid option : dateStyle");
    const field = Object.keys(FIELDS).find((name) => fields[name]);
    const style = dateStyle ? "dateStyle" : "timeStyle";
    if (field) throw new TypeError(`Can't set option ${field} when ${style} is used`);
    return { dateStyle, timeStyle };
  }
  const own = [
    ...(wanted === "time" ? [] : DATE_FIELDS),
    ...(wanted === "date" ? [] : TIME_FIELDS),
  ];
  if (own.some((name) => fields[name])) return fields;
  if (wanted !== "time") fields.year = fields.month = fields.day = "numeric";
  if (wanted === "time" || wanted === "both")
    fields.hour = fields.minute = fields.second = "numeric";
  return fields;
}

/** @param {string} pattern The options that describe it. As in V8, quoted letters count too. */
function describe(pattern) {
  const hour = [..."HhkK"].find((letter) => pattern.includes(letter)) ?? "h";
  const plain = pattern
    .replaceAll("L", "M")
    .replace(/c{3,}/g, (run) => "E".repeat(run.length))
    .replace(/([EGB])\1*/g, (run, letter) => run.padEnd(3, letter))
    .replace(HOURS, (letter) => (letter === hour ? "h" : " "));
  return Object.fromEntries(
    Object.entries(FIELDS).map(([name, values]) => {
      if (name === "fractionalSecondDigits") return [name, /S+/.exec(plain)?.[0].length];
      return [name, Object.keys(values).find((value) => plain.includes(values[value]))];
    }),
  );
}

/** @param {any} given */
function timeOf(given) {
  const time = +given;
  if (Math.abs(time) <= 8.64e15) return Math.trunc(time) + 0;
  throw new RangeError("Invalid time value");
}

/** V8 does this to the narrow space before AM and PM, which broke many programs. @param {string} text */
const withPlainSpaces = (text) => text.replaceAll("\u202F", " ");

export class DateTimeFormat {
  #resolved;
  #fields;
  #locale;
  #hourLetter;
  #pattern;
  #writer;
  /** @type {import("./date_range.js").RangeWriter | undefined} */
  #rangeWriter;

  /** @param {unknown} locales @param {unknown} given @param {string} [wanted] */
  constructor(locales, given, wanted) {
    const requested = canonicalList(locales);
    const options = Options.coerced("DateTimeFormat", given);
    options.matcher();
    /** @type {Record<string, import("./negotiation.js").Keyword>} */
    const keywords = {
      ca: { option: options.keyword("calendar"), isValid: (value) => CALENDARS.includes(value) },
      nu: numberingKeyword(options.keyword("numberingSystem")),
    };
    const hour12 = options.flag("hour12");
    const option = options.choice("hourCycle", "h11 h12 h23 h24");
    keywords.hc = {
      option,
      isValid: (value) => hour12 === undefined && /^h(11|12|23|24)$/.test(value),
    };
    const locale = chooseLocale(requested, keywords);
    const asked = options.text("timeZone");
    const zone = asked === undefined ? localZone() : cached(`zone ${asked}`, () => findZone(asked));
    if (!zone) throw new RangeError(`Invalid time zone specified: ${asked}`);
    const fields = readFields(options, wanted);

    const usual = hourCycleOf(locale.name);
    let hourCycle = locale.values.hc ?? usual;
    if (hour12 !== undefined) {
      const startsAtZero = usual === "h11" || usual === "h23";
      hourCycle = hour12 ? (startsAtZero ? "h11" : "h12") : startsAtZero ? "h23" : "h24";
    }
    const hasHours = Boolean(fields.hour || fields.timeStyle);
    const numberingSystem = numberingSystemOf(locale);
    this.#resolved = {
      locale: locale.tag,
      calendar: locale.values.ca ?? calendarsOf(locale.name)[0],
      numberingSystem,
      timeZone: zone.intlName,
      hourCycle: hasHours ? hourCycle : undefined,
      hour12: hasHours ? hourCycle < "h2" : undefined,
    };
    this.#fields = fields;
    this.#locale = locale;
    this.#hourLetter = HOUR_LETTERS[hourCycle];
    this.#writer = new DateWriter(locale, numberingSystem, zone);
    this.#pattern =
      fields.dateStyle || fields.timeStyle ? this.#stylePattern() : this.#fieldPattern();
  }

  /** @param {string} skeleton @param {boolean} [keepsHourWidth] */
  #best(skeleton, keepsHourWidth) {
    const [{ data }, hour] = [this.#locale, this.#hourLetter];
    const { numberingSystem } = this.#resolved;
    return cached(
      `pattern ${data} ${numberingSystem} ${skeleton} ${hour} ${keepsHourWidth}`,
      () => {
        const decimal = skeleton.includes("S")
          ? numberData(data, numberingSystem, "symbols").decimal
          : "";
        const pattern = bestPattern(data, skeleton.replace(HOURS, hour), decimal, keepsHourWidth);
        return mapFields(pattern, (run) => run.replace(HOURS, hour));
      },
    );
  }

  #fieldPattern() {
    const runs = Object.keys(FIELDS).map((name) => FIELDS[name][this.#fields[name]]);
    return this.#best(runs.join(""), true);
  }

  #stylePattern() {
    const { dateStyle, timeStyle } = this.#fields;
    const calendar = calendarOf(this.#locale.data);
    const date = dateStyle && calendar.dateFormats[dateStyle];
    this.#writer.hasRomanMonths = date?.["_numbers"] === "M=romanlow";
    if (!timeStyle) return patternOf(date);
    const time = this.#locale.tag.includes("-hc-")
      ? this.#best(
          { full: "hmmsszzzz", long: "hmmssz", medium: "hmmss" }[String(timeStyle)] ?? "hmm",
        )
      : patternOf(calendar.timeFormats[timeStyle]);
    const joint = calendar["dateTimeFormats-atTime"].standard[dateStyle];
    const pattern = date ? fill(joint, time, patternOf(date)) : time;
    if (fieldsIn(time).some(([letter]) => letter === this.#hourLetter)) return pattern;
    this.#writer.hasRomanMonths = false;
    return this.#best(skeletonOf(pattern).replace(/[abB]/g, ""), true);
  }

  /** A time of day reads the same in any calendar. */
  #checkCalendar() {
    const { calendar, locale } = this.#resolved;
    if (calendar === "gregory") return;
    if (calendar !== "iso8601" && !fieldsIn(this.#pattern).some((run) => /[GyMLd]/.test(run)))
      return;
    const { message } = unsupported(`The calendar of ${locale} (${calendar})`);
    throw new RangeError(`${message}: pass calendar: "gregory"`);
  }

  /** @param {unknown} date */
  format(date) {
    return withPlainSpaces(joinParts(this.formatToParts(date)));
  }

  /** @param {unknown} date */
  formatToParts(date = now()) {
    const time = timeOf(date);
    this.#checkCalendar();
    return this.#writer.write(this.#pattern, time);
  }

  /** @param {unknown} start @param {unknown} end */
  #writeRange(start, end) {
    if (start === undefined || end === undefined) throw new TypeError("Invalid time value");
    const [from, to] = [start, end].map((date) => +(/** @type {any} */ (date))).map(timeOf);
    if (this.#resolved.calendar !== "gregory")
      throw unsupported(`A range in the calendar "${this.#resolved.calendar}"`);
    const { RangeWriter } = loadDriverFile("intl/date_range.js");
    const best = (/** @type {string} */ skeleton) => this.#best(skeleton);
    this.#rangeWriter ??= new RangeWriter(this.#locale.data, this.#pattern, best, this.#writer);
    return { from, parts: this.#rangeWriter?.write(from, to) };
  }

  /** @param {unknown} start @param {unknown} end */
  formatRange(start, end) {
    const { from, parts } = this.#writeRange(start, end);
    return parts ? joinParts(parts) : this.format(from);
  }

  /** @param {unknown} start @param {unknown} end */
  formatRangeToParts(start, end) {
    const { from, parts } = this.#writeRange(start, end);
    return rangeParts(parts ?? this.formatToParts(from));
  }

  resolvedOptions() {
    const { dateStyle, timeStyle } = this.#fields;
    const shown = dateStyle || timeStyle ? { dateStyle, timeStyle } : describe(this.#pattern);
    return defined({ ...this.#resolved, ...shown });
  }
}
