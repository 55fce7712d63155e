// `Intl.DateTimeFormat`.

import { findZone, localZone } from "../date/zone.js";
import { callForHeader } from "../services.js";
import { choosePattern } from "./date_pattern.js";
import { Options, ask, chooseLocale, defined, joinParts, partsOf, unsupported } from "./options.js";

const NAMES = "narrow short long";
const DIGITS = "numeric 2-digit";
const STYLES = "full long medium short";
const DATE_FIELDS = ["weekday", "year", "month", "day"];
const TIME_FIELDS = ["dayPeriod", "hour", "minute", "second", "fractionalSecondDigits"];

/**
 * Adds the fields that a `toLocale...String` method shows when it is given none of its own kind.
 * @param {any} given
 * @param {string} wanted `date`, `time` or `both`.
 */
export function withDefaultFields(given, wanted) {
  if (given === null) throw new TypeError("The options of a date's format cannot be null");
  const options = Object.create(given === undefined ? null : Object(given));
  const foreign = { date: "timeStyle", time: "dateStyle" }[wanted];
  if (foreign && options[foreign] !== undefined) throw new TypeError(`Invalid option : ${foreign}`);
  const own = [
    ...(wanted === "time" ? [] : DATE_FIELDS),
    ...(wanted === "date" ? [] : TIME_FIELDS),
  ];
  if ([...own, "dateStyle", "timeStyle"].some((field) => options[field] !== undefined))
    return options;
  for (const field of ["year", "month", "day", "hour", "minute", "second"]) {
    if (own.includes(field)) Object.defineProperty(options, field, { value: "numeric" });
  }
  return options;
}

/** @param {Options} options */
function readFields(options) {
  const fields = defined({
    weekday: options.choice("weekday", NAMES),
    era: options.choice("era", NAMES),
    year: options.choice("year", DIGITS),
    month: options.choice("month", `${DIGITS} ${NAMES}`),
    day: options.choice("day", DIGITS),
    dayPeriod: options.choice("dayPeriod", "!narrow !short !long"),
    hour: options.choice("hour", DIGITS),
    minute: options.choice("minute", DIGITS),
    second: options.choice("second", DIGITS),
    fractionalSecondDigits: options.integer("fractionalSecondDigits", 1, 3),
    timeZoneName: options.choice(
      "timeZoneName",
      "short long shortOffset longOffset shortGeneric longGeneric",
    ),
  });
  const styles = defined({
    dateStyle: options.choice("dateStyle", STYLES),
    timeStyle: options.choice("timeStyle", STYLES),
  });
  const [[field], [style]] = [Object.keys(fields), Object.keys(styles)];
  if (field && style) throw new TypeError(`Can't set option ${field} when ${style} is used`);
  if (style) return styles;
  if ([...DATE_FIELDS, ...TIME_FIELDS].some((name) => name in fields)) return fields;
  return { year: "numeric", month: "numeric", day: "numeric", ...fields };
}

export class DateTimeFormat {
  #resolved;
  #request;
  // V8 does the same to the narrow space before AM and PM, which broke many programs.
  #format = (/** @type {unknown} */ date) =>
    joinParts(this.formatToParts(date)).replaceAll("\u202F", " ");

  /** @param {unknown} [locales] @param {unknown} [given] */
  constructor(locales, given) {
    const locale = chooseLocale(locales, ["ca", "hc", "nu"]);
    const options = new Options("DateTimeFormat", given);
    const calendar = options.text("calendar") ?? /-ca-(\w+)/.exec(locale.tag)?.[1];
    if (calendar !== undefined && calendar !== "gregory")
      throw unsupported(`The calendar "${calendar}"`);
    const asked = options.text("timeZone");
    const zone = asked === undefined ? localZone() : findZone(asked);
    if (!zone) throw new RangeError(`Invalid time zone specified: ${asked}`);
    const numberingSystem = options.numberingSystem(locale);
    const fields = readFields(options);
    const clock = {
      hour12: options.flag("hour12"),
      hourCycle: options.choice("hourCycle", "h11 h12 h23 h24"),
    };

    const { pattern, hourCycle } = choosePattern({ locale: locale.tag, calendar }, fields, clock);
    this.#request = JSON.stringify({
      locale: locale.tag,
      numberingSystem,
      timeZone: zone.id,
      pattern,
    });
    this.#resolved = defined({
      locale: locale.tag,
      calendar: "gregory",
      numberingSystem,
      timeZone: zone.intlName,
      hourCycle,
      hour12: hourCycle && ["h11", "h12"].includes(hourCycle),
      ...fields,
    });
  }

  get format() {
    return this.#format;
  }

  /** @param {any} [date] */
  formatToParts(date = Date.now()) {
    const time = new Date(+date).getTime();
    if (Number.isNaN(time)) throw new RangeError("Invalid time value");
    const parts = partsOf(ask(() => callForHeader("format_date", this.#request, `${time}`)));
    const hour = parts.find(({ type }) => type === "hour");
    if (hour && this.#resolved.hourCycle === "h24" && Number(hour.value) === 0) hour.value = "24";
    return parts;
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }
}
