// Writes a time by a pattern, in the Gregorian calendar.

import { WEEKDAY, fieldOf } from "../date/calendar.js";
import { loadDriverFile } from "../modules/lazy.js";
import { forLanguage } from "./cldr.js";
import { TOKENS, calendarOf } from "./date_pattern.js";
import { digitWriter } from "./number_data.js";
import { literal } from "./options.js";

/** @typedef {import("./options.js").Part} Part */
/** @typedef {import("../date/zone.js").Zone} Zone */
/** @typedef {(local: number, time: number) => Part} Piece `local` is the time on the clocks. */

const [YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, MILLISECOND] = Array(7).keys();
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const ROMAN_MONTHS = "i ii iii iv v vi vii viii ix x xi xii".split(" ");

/** @param {number} width Of a field that is a name. */
const formOf = (width) => ({ 4: "wide", 5: "narrow", 6: "short" })[width] ?? "abbreviated";

/** @param {string} text A pattern's own, in which two apostrophes stand for one. */
const unquote = (text) => text.replace(/''|'/g, (quotes) => quotes.slice(1));

/**
 * @param {Record<string, Record<string, string>>} rules @param {number} hour
 * @returns {string | undefined} Such as "morning1".
 */
function periodOf(rules, hour) {
  return Object.keys(rules).find((name) => {
    const [from, before] = ["_from", "_before"].map((key) => parseInt(rules[name][key], 10));
    return from < before ? hour >= from && hour < before : hour >= from || hour < before;
  });
}

export class DateWriter {
  #locale;
  #zone;
  #digits;
  #calendar;
  /** @type {Map<string, Piece[]>} */
  #compiled = new Map();
  /** Hawaiian does so in its short date. */
  hasRomanMonths = false;

  /** @param {import("./negotiation.js").Chosen} locale @param {string} system @param {Zone} zone */
  constructor(locale, system, zone) {
    this.#locale = locale;
    this.#zone = zone;
    this.#digits = digitWriter(system);
    const { eras, months, days, dayPeriods } = calendarOf(locale.data);
    this.#calendar = { eras, months, days, dayPeriods };
  }

  /** @param {number} time */
  localTime(time) {
    return time + this.#zone.offsetAt(time);
  }

  /** @param {string} pattern @param {number} time */
  write(pattern, time) {
    let pieces = this.#compiled.get(pattern);
    if (!pieces) this.#compiled.set(pattern, (pieces = this.#compile(pattern)));
    const local = this.localTime(time);
    return pieces.map((piece) => piece(local, time));
  }

  /** @param {string} pattern */
  #compile(pattern) {
    const runs = [...pattern.matchAll(TOKENS)].filter((match) => match[1]);
    const letters = runs.map((match) => match[1]).join("");
    /** @type {Piece[]} */
    const pieces = [];
    let end = 0;
    /** @param {number} start Of the next field. */
    function addText(start) {
      const text = unquote(pattern.slice(end, start));
      if (text) pieces.push(() => literal(text));
    }
    for (const { 0: run, index } of runs) {
      addText(index);
      const [type, read] = this.#field(run[0], run.length, letters);
      pieces.push((local, time) => ({ type, value: read(local, time) }));
      end = index + run.length;
    }
    addText(pattern.length);
    return pieces;
  }

  /**
   * @param {string} letter @param {number} width @param {string} letters All that the pattern has.
   * @returns {[string, (local: number, time: number) => string]} Its type, and what writes it.
   */
  #field(letter, width, letters) {
    const { eras, months, days } = this.#calendar;
    const context = letter === "L" || letter === "c" ? "stand-alone" : "format";
    /** @param {number} index @param {(value: number) => number} [change] */
    const number =
      (index, change = (value) => value) =>
      (/** @type {number} */ local) =>
        this.#digits(`${change(fieldOf(local, index))}`.padStart(width, "0"));
    switch (letter) {
      case "G": {
        const names = eras[{ 4: "eraNames", 5: "eraNarrow" }[width] ?? "eraAbbr"];
        return ["era", (local) => names[fieldOf(local, YEAR) > 0 ? 1 : 0]];
      }
      case "Y":
      case "y": {
        const modulus = width === 2 ? 100 : Infinity;
        return ["year", number(YEAR, (year) => (year > 0 ? year : 1 - year) % modulus)];
      }
      case "M":
      case "L":
        if (this.hasRomanMonths) return ["month", (local) => ROMAN_MONTHS[fieldOf(local, MONTH)]];
        if (width < 3) return ["month", number(MONTH, (month) => month + 1)];
        return ["month", (local) => months[context][formOf(width)][fieldOf(local, MONTH) + 1]];
      case "E":
      case "c":
        return [
          "weekday",
          (local) => days[context][formOf(width)][WEEKDAYS[fieldOf(local, WEEKDAY)]],
        ];
      case "d":
        return ["day", number(DAY)];
      case "a":
      case "b":
      case "B":
        return ["dayPeriod", this.#dayPeriod(letter, width, letters)];
      case "h":
        return ["hour", number(HOUR, (hour) => hour % 12 || 12)];
      case "K":
        return ["hour", number(HOUR, (hour) => hour % 12)];
      case "H":
        return ["hour", number(HOUR)];
      case "k":
        return ["hour", number(HOUR, (hour) => hour || 24)];
      case "m":
        return ["minute", number(MINUTE)];
      case "s":
        return ["second", number(SECOND)];
      case "S":
        return [
          "fractionalSecond",
          number(MILLISECOND, (ms) => Math.floor(ms / 10 ** (3 - width))),
        ];
      default: {
        const { zoneNamer } = loadDriverFile("intl/zone_names.js");
        const nameAt = zoneNamer(this.#locale, this.#zone, letter, width === 4, this.#digits);
        return ["timeZoneName", (_, time) => nameAt(time)];
      }
    }
  }

  /** @param {string} letter @param {number} width @param {string} letters */
  #dayPeriod(letter, width, letters) {
    const names = this.#calendar.dayPeriods.format[formOf(width)];
    const rules = letter === "B" ? (forLanguage("dayPeriods", this.#locale.data) ?? {}) : {};
    return (/** @type {number} */ local) => {
      const hour = fieldOf(local, HOUR);
      const isNoon =
        rules.noon &&
        hour === 12 &&
        !(letters.includes("m") && fieldOf(local, MINUTE)) &&
        !(letters.includes("s") && fieldOf(local, SECOND));
      const period =
        letter === "B" && ((isNoon && names.noon) || names[periodOf(rules, hour) ?? ""]);
      return period || names[hour < 12 ? "am" : "pm"];
    };
  }
}
