// Time zones, and the one that local time is in.

import { NO_HEADER, callForHeader } from "../services.js";
import { CYCLE_MS, DAY_MS, WEEKDAY, fieldOf, timeOf } from "./calendar.js";
import { RULES_OF_CITIES, idInNode, wordsInNode } from "./zone_names.js";

/**
 * @typedef {object} Period A stretch of time with one offset from UTC, all in milliseconds.
 * @property {number} start
 * @property {number} end
 * @property {number} offset
 * @property {boolean} summer
 */

const { now } = Date;

/** The host knows the years up to 9999. Before and after this, nothing changes from cycle to cycle. */
const FURTHEST_MS = 15 * CYCLE_MS;
const LARGEST_TIME_MS = 8.64e15;
const REMEMBERED_PERIODS = 256;
/** V8 names a time after 1970 and up to this by its own season, and any other by a similar year's. */
const LAST_NAMED_MS = (2 ** 31 - 1) * 1000;

export class Zone {
  /** @type {Period[]} Those looked up so far, in order. */
  #periods = [];
  /** @type {Period} */
  #latest = { start: 0, end: 0, offset: 0, summer: false };
  /** @type {Map<boolean, string>} */
  #names = new Map();

  /**
   * @param {string} id Its name in the host's database.
   * @param {string | undefined} intlName What `resolvedOptions` calls it.
   * @param {string} [fixedName] What `toString` calls it, if that is not the database's to say.
   */
  constructor(id, intlName, fixedName) {
    this.id = id;
    this.intlName = intlName;
    this.fixedName = fixedName;
  }

  /** @param {number} time @returns {Period} */
  periodAt(time) {
    if (time >= this.#latest.start && time < this.#latest.end) return this.#latest;
    if (Math.abs(time) > FURTHEST_MS + CYCLE_MS)
      return this.periodAt(Math.sign(time) * FURTHEST_MS + (time % CYCLE_MS));
    const periods = this.#periods;
    let low = 0;
    for (let high = periods.length; low < high;) {
      const middle = (low + high) >> 1;
      if (periods[middle].end <= time) low = middle + 1;
      else high = middle;
    }
    if (low < periods.length && periods[low].start <= time) return (this.#latest = periods[low]);
    const period = callForHeader("time_zone_period", { seconds: Math.floor(time / 1000) }, this.id);
    period.start ??= -Infinity;
    period.end ??= Infinity;
    if (periods.length < REMEMBERED_PERIODS) periods.splice(low, 0, period);
    return (this.#latest = period);
  }

  /** @param {number} time What to add to it for the time on the clocks. */
  offsetAt(time) {
    return this.periodAt(time).offset;
  }

  /**
   * When the clocks showed `local`. If they skipped it or showed it twice, the earlier offset counts.
   * @param {number} local
   */
  toUtc(local) {
    if (!(Math.abs(local) <= LARGEST_TIME_MS + DAY_MS)) return NaN;
    const earlier = this.offsetAt(local - DAY_MS);
    const later = this.offsetAt(local - earlier);
    if (later === earlier) return local - earlier;
    return local - (this.offsetAt(local - later) === later ? later : earlier);
  }

  /**
   * What `toString` puts in brackets: as in V8, the zone's present name for that season.
   * @param {number} time
   */
  nameAt(time) {
    if (this.fixedName) return this.fixedName;
    const { summer } = this.periodAt(time < 0 || time > LAST_NAMED_MS ? inSimilarYear(time) : time);
    const name = this.#names.get(summer) ?? this.#lookUpName(summer);
    this.#names.set(summer, name);
    return name;
  }

  /** @param {boolean} summer */
  #lookUpName(summer) {
    let time = now();
    for (let period; (period = this.periodAt(time)).summer !== summer && period.start > 0;) {
      time = period.start - DAY_MS;
    }
    const request = { locale: "en", numberingSystem: "latn", timeZone: this.id, pattern: "zzzz" };
    /** @type {[string, string][]} */
    const parts = callForHeader("format_date", request, `${Math.trunc(time)}`);
    return wordsInNode(parts.map(([, text]) => text).join(""));
  }
}

/** @param {number} time The same day in a year from 2008 to 2035 that has the same calendar. */
function inSimilarYear(time) {
  /** @param {number} year */
  const startOf = (year) => timeOf([year, 0, 1, 0, 0, 0, 0]);
  const year = fieldOf(time, 0);
  const leap = startOf(year + 1) - startOf(year) > 365 * DAY_MS;
  // 1956 and 1967 began on a Sunday, and every twelve years move that on by a day.
  const recent = (leap ? 1956 : 1967) + 12 * fieldOf(startOf(year), WEEKDAY);
  return time - startOf(year) + startOf(2008 + ((recent + 84 - 2008) % 28));
}

/** @param {string} name @returns {string | undefined} The name as the zone database spells it. */
const spellingOf = (name) => callForHeader("time_zone_name", NO_HEADER, name) ?? undefined;

/** @param {string} name In any case. */
export function findZone(name) {
  const canonical = callForHeader(
    "canonical_time_zone",
    NO_HEADER,
    RULES_OF_CITIES.get(name) ?? name,
  );
  const id = spellingOf(canonical) ?? spellingOf(name);
  return id === undefined ? undefined : new Zone(id, idInNode(canonical));
}

const UTC = new Zone("UTC", "UTC", "Coordinated Universal Time");
let local = UTC;

export const localZone = () => local;
export const isUtc = () => local === UTC;

/** @param {string} setting */
function zoneOfSetting(setting) {
  const name = setting.replace(/^:?(posix\/|right\/)?/, "");
  if (name.startsWith("/") && name !== "/etc/localtime") {
    throw new RangeError(`TZ cannot be a file in this sandbox. Use a name such as "Asia/Tokyo".`);
  }
  // Node takes a name only in its proper case.
  const named = name.length < 100 && spellingOf(name) === name && findZone(name);
  if (named) return named;
  // Of POSIX's forms it understands only whole hours, which count westwards.
  if (/[:,<]/.test(name)) return UTC;
  const hours = Number(/^[a-z]{3,}([+-]?\d\d?)([a-z]{3,}\d*)?$/i.exec(name)?.[1] ?? 0);
  const id = `Etc/GMT${hours < 0 ? "" : "+"}${hours}`;
  if (!spellingOf(id)) throw new RangeError(`The offset of TZ="${setting}" is out of range`);
  const digits = String(Math.abs(hours)).padStart(2, "0");
  return new Zone(id, undefined, `GMT${hours > 0 ? "-" : "+"}${digits}:00`);
}

/**
 * Puts local time in the zone that a value of `TZ` names. As in Node, an unknown name means UTC.
 * @param {string | undefined} setting
 */
export function applyTimeZone(setting) {
  local = setting === undefined || setting === "UTC" ? UTC : zoneOfSetting(setting);
}
