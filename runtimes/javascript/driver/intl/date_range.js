// Writes a range of times, such as "Jan 10 – 12, 2024". The largest field in which the two ends differ
// chooses the pattern. It follows "Interval Formats" in UTS #35, with the choices that ICU makes.

import { fieldOf } from "../date/calendar.js";
import { calendarOf, fieldsIn, mapFields, skeletonOf, TOKENS } from "./date_pattern.js";
import { fill, fillParts } from "./options.js";

/** @typedef {import("./options.js").Part} Part */
/** @typedef {{ interval?: string, whole?: string }} Plan A pattern for both ends, or one for each. */

/** The fields that can differ, from the largest, and the letters that show each. */
const LEVELS = ["G", "y", "ML", "dEc", "a", "hHkK", "m", "s", "S"];
const [ERA, YEAR, MONTH, DAY, PERIOD, HOUR, MINUTE] = LEVELS.keys();

/** @param {string} pattern @param {number} level Whether it shows that field or a smaller one. */
const shows = (pattern, level) =>
  fieldsIn(pattern).some(([letter]) => LEVELS.slice(level).join("").includes(letter));

/** @param {number} local */
function levelsOf(local) {
  const [year, month, day, hour, ...rest] = [0, 1, 2, 3, 4, 5, 6].map((at) => fieldOf(local, at));
  return [year > 0, year, month, day, hour < 12, hour, ...rest];
}

/** @param {string} skeleton @param {string} letter */
const widthOf = (skeleton, letter) => skeleton.split(letter).length - 1;

/** @param {string} skeleton @param {string[]} listed Gives the nearest that has the same fields. */
function nearest(skeleton, listed) {
  /** @type {Record<string, string>} */
  const usual = { z: "v", k: "H", K: "h", a: "", b: "" };
  const wanted = skeleton.replace(/[zkKab]/g, (letter) => usual[letter]);
  const letters = (/** @type {string} */ text) => [...new Set(text)].toSorted();
  /** @param {string} other */
  const distanceTo = (other) =>
    letters(wanted).reduce((sum, letter) => {
      const [mine, theirs] = [widthOf(wanted, letter), widthOf(other, letter)];
      return sum + (letter === "M" && mine > 2 !== theirs > 2 ? 0x100 : Math.abs(mine - theirs));
    }, 0);
  const alike = listed.filter((other) => `${letters(other)}` === `${letters(wanted)}`);
  return alike.toSorted((a, b) => distanceTo(a) - distanceTo(b))[0];
}

/** @param {string} pattern That of `listed`. @param {string} listed @param {string} wanted */
function widen(pattern, listed, wanted) {
  /** @type {Record<string, string | undefined>} */
  const variants = { v: "z", h: "K", H: "k", a: "b" };
  return mapFields(pattern, (run, usual) => {
    const variant = variants[usual];
    const letter = variant && wanted.includes(variant) ? variant : usual;
    const counted = letter === "L" ? "M" : letter === "c" ? "E" : letter;
    const [had, needed] = [widthOf(listed, counted), widthOf(wanted, counted)];
    return letter.repeat(had === run.length && needed > had ? needed : run.length);
  });
}

/** @param {string} skeleton Gives its date and its time, each also with the usual widths. */
function split(skeleton) {
  const only = (/** @type {RegExp} */ letters) => skeleton.match(letters)?.join("") ?? "";
  const [month, weekday] = [only(/M/g), only(/E/g)];
  const names =
    (month.length < 3 ? month.slice(0, 1) : month) + (weekday.length > 3 ? weekday : only(/E/));
  return {
    date: only(/[GyMLEcd]/g),
    plainDate: only(/[GLc]/g) + only(/y/g) + names + only(/d/),
    time: only(/[abBhHkKmsSzvZ]/g),
    plainTime: only(/[abBsSZ]/g) + only(/[hHkK]/) + only(/m/) + only(/z/) + only(/v/),
  };
}

/** @param {Part[]} parts What lies within the fields that occur twice belongs to one end. */
function markEnds(parts) {
  const pairs = parts.flatMap(({ type }, first) => {
    const second = parts.findIndex((part, index) => index > first && part.type === type);
    return type === "literal" || second < 0 ? [] : [[first, second]];
  });
  if (pairs.length === 0) return undefined;
  /** @param {number} index @param {number} end */
  const isIn = (index, end) =>
    pairs.some((pair) => pair[end] <= index) && pairs.some((pair) => pair[end] >= index);
  return parts.map((part, index) => ({
    ...part,
    source: isIn(index, 0) ? "startRange" : isIn(index, 1) ? "endRange" : "shared",
  }));
}

export class RangeWriter {
  #writer;
  #formats;
  #joint;
  #whole;
  /** @type {(Plan | undefined)[]} For each level. */
  #plans = [];
  /** @type {string[] | undefined} The patterns of the date and the time, if there are both. */
  #halves;

  /**
   * @param {string} locale @param {string} pattern That of a single time.
   * @param {(skeleton: string) => string} best @param {import("./date_writer.js").DateWriter} writer
   */
  constructor(locale, pattern, best, writer) {
    const { dateTimeFormats } = calendarOf(locale);
    this.#writer = writer;
    this.#formats = dateTimeFormats.intervalFormats;
    this.#joint = dateTimeFormats.medium;
    // Beside an hour, a long name for the period of the day is shortened.
    const skeleton = skeletonOf(pattern).replace(/(?<!B)BBBB(?=[hK])/, "BBB");
    this.#whole = best(skeleton);
    const { date, plainDate, time, plainTime } = split(skeleton.replace(/([hHkK])\1/, "$1"));
    const listed = this.#nearest(plainTime || plainDate);
    if (!time) {
      if (listed) this.#planDates(plainDate, listed);
      return;
    }
    if (date) this.#halves = [best(plainTime), best(plainDate)];
    for (const level of listed ? [PERIOD, HOUR, MINUTE] : []) {
      const found = this.#find(listed, level) ?? (level === PERIOD && this.#find(listed, HOUR));
      if (!found) continue;
      const interval = widen(found, listed, plainTime);
      this.#plans[level] = { interval: date ? fill(this.#joint, interval, best(date)) : interval };
    }
    // Two days are told apart by fields that were not asked for.
    if (date && !listed) return;
    let extended = date ? skeleton : `yMd${time}`;
    for (const level of [DAY, MONTH, YEAR, ERA]) {
      const [letter] = LEVELS[level];
      if (date.includes(letter)) continue;
      if (!extended.includes(letter)) extended = letter + extended;
      this.#plans[level] = { whole: best(extended) };
    }
  }

  /** @param {string} skeleton */
  #nearest(skeleton) {
    return nearest(skeleton, Object.keys(this.#formats));
  }

  /** @param {string} listed @param {number} level @returns {string | undefined} */
  #find(listed, level) {
    const patterns = this.#formats[listed] ?? {};
    return [...(level === PERIOD ? "Ba" : LEVELS[level])].map((key) => patterns[key]).find(Boolean);
  }

  /** @param {string} wanted @param {string} listed */
  #planDates(wanted, listed) {
    const isExact = wanted === listed;
    for (const level of [DAY, MONTH, YEAR, ERA]) {
      const [letter] = LEVELS[level];
      let [found, source] = [this.#find(listed, level), listed];
      if (!found && !shows(listed, level)) continue;
      const isExtended = !found;
      found ??= this.#find(letter + listed, level);
      if (!found && isExact) {
        source = this.#nearest(letter + listed);
        found = this.#find(source, level);
      }
      if (!found) continue;
      this.#plans[level] = { interval: widen(found, source, wanted) };
      if (isExtended && level === MONTH) [wanted, listed] = [letter + wanted, letter + listed];
    }
  }

  /** @param {number} start @param {number} end Gives nothing if both would read the same. */
  write(start, end) {
    const writer = this.#writer;
    const [from, to] = [start, end].map((time) => levelsOf(writer.localTime(time)));
    const level = from.findIndex((value, index) => value !== to[index]);
    const plan = this.#plans[level];
    if (level < 0 || (!plan && !shows(this.#whole, level))) return undefined;
    if (plan?.interval) {
      // The second end starts at the first field that is repeated.
      const runs = [...plan.interval.matchAll(TOKENS)].filter((match) => match[1]);
      const cut = runs.find((run, at) => runs.findIndex((one) => one[1] === run[1]) < at)?.index;
      const second = cut === undefined ? [] : writer.write(plan.interval.slice(cut), end);
      return markEnds([...writer.write(plan.interval.slice(0, cut), start), ...second]);
    }
    /** @param {string} pattern */
    const both = (pattern) =>
      fillParts(
        this.#formats.intervalFormatFallback,
        [start, end].map((time) => writer.write(pattern, time)),
      );
    if (level < PERIOD || !this.#halves) return markEnds(both(plan?.whole ?? this.#whole));
    const [time, date] = this.#halves;
    const values = [both(time), writer.write(date, start)];
    return markEnds(fillParts(this.#joint, values, (text) => writer.write(text, start)));
  }
}
