// `Date.parse`, with V8's grammar. A text is read as ISO 8601 for as long as it fits. What is left is
// read loosely: a number before a colon is part of the time, any other is part of the date, and a
// word that is not known is ignored before the first number and is an error after it.

import { timeOf } from "./calendar.js";
import { Tokens } from "./tokens.js";
import { isUtc, localZone } from "./zone.js";

/** @typedef {import("./tokens.js").Token} Token */

const engineParse = Date.parse;

// The engine reads the usual forms as V8 does, and far faster than the reader below. It takes a text
// with no zone to be in UTC.
const YEAR = String.raw`[1-9]\d{3}`;
const MONTH = "(?:0?[1-9]|1[0-2])";
const DAY = String.raw`(?:0?[1-9]|[12]\d|3[01])`;
const NAME = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}";
const ISO_DAY = String.raw`${YEAR}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])`;
const ISO_TIME = String.raw`[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{3})?)?`;
const OTHER_DAY = `(?:${MONTH}/${DAY}/${YEAR}|${YEAR}/${MONTH}/${DAY}|${NAME} ${DAY},? ${YEAR}|${DAY} ${NAME} ${YEAR})`;
const OTHER_TIME = String.raw` (?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?`;
const USUAL_WITH_ZONE = new RegExp(
  String.raw`^${ISO_DAY}(?:${ISO_TIME}(?:Z|[+-](?:0\d|1[0-4]):[0-5]\d))?$`,
);
const USUAL_LOCAL = new RegExp(`^(?:${ISO_DAY}${ISO_TIME}|${OTHER_DAY}(?:${OTHER_TIME})?)$`);

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const ZONE_HOURS = new Map([
  ...["z", "ut", "utc", "gmt"].map((name) => /** @type {const} */ ([name, 0])),
  ...Object.entries({ edt: -4, est: -5, cdt: -5, cst: -6, mdt: -6, mst: -7, pdt: -7, pst: -8 }),
]);
/** The largest minute, second and millisecond, by their place in the time. */
const LARGEST = [-1, 59, 59, 999];

/** @param {Token} token */
const isSign = ({ kind }) => kind === "+" || kind === "-";
/** @param {number} number */
const isDay = (number) => number >= 1 && number <= 31;

/** @param {Token} fraction The digits after the point. */
function millisecondsOf({ text, value }) {
  const digits = Math.min(text.length, 9);
  return digits < 3 ? value * 10 ** (3 - digits) : Math.floor(value / 10 ** (digits - 3));
}

/** Each `read` method gives whether the text can still be a date. */
class Reader {
  /** @type {number[]} The numbers of the date, as they came. */
  date = [];
  namedMonth = 0;
  isIso = false;
  /** @type {number[]} */
  time = [];
  /** @type {number | undefined} 0 for AM and 12 for PM. */
  halfDay;
  /** Zero while no zone has been given. */
  zoneSign = 0;
  /** @type {number | undefined} */
  zoneHours;
  /** @type {number | undefined} */
  zoneMinutes;
  sawNumber = false;

  /** @param {string} text */
  constructor(text) {
    this.tokens = new Tokens(text);
  }

  read() {
    const { tokens } = this;
    const sign = isSign(tokens.next) ? tokens.take().kind : undefined;
    if (this.readIsoDate(sign)) {
      if (tokens.next.text === "t") return this.readIsoTime();
      if (tokens.next.kind === "end") {
        this.setZone(0);
        return (this.isIso = true);
      }
    }
    this.sawNumber = this.date.length > 0;
    while (tokens.next.kind !== "end") if (!this.readLoosely(tokens.take())) return false;
    return true;
  }

  /** @param {string | undefined} sign @returns {boolean} Whether it got to the end of a date. */
  readIsoDate(sign) {
    const { tokens, date } = this;
    const year = tokens.number(sign ? 6 : 4, 0, Infinity);
    if (year === undefined || (sign === "-" && year === 0)) return false;
    date.push(sign === "-" ? -year : year);
    for (const largest of [12, 31]) {
      if (!tokens.skip("-")) break;
      const number = tokens.number(2, 1, largest);
      if (number === undefined) return false;
      date.push(number);
    }
    return true;
  }

  readIsoTime() {
    const { tokens, time } = this;
    tokens.take();
    do {
      const number = tokens.number(2, 0, time.length === 0 ? 24 : 59);
      if (number === undefined) return false;
      time.push(number);
    } while (time.length < 3 && tokens.skip(":"));
    if (time.length < 2) return false;
    if (time.length === 3 && tokens.skip(".")) {
      if (tokens.next.kind !== "number" || (time[0] === 24 && tokens.next.value > 0)) return false;
      time.push(millisecondsOf(tokens.take()));
    }
    if (tokens.next.text === "z") {
      tokens.take();
      this.setZone(0);
    } else if (isSign(tokens.next) && !this.readIsoOffset()) {
      return false;
    }
    this.isIso = true;
    return tokens.next.kind === "end";
  }

  readIsoOffset() {
    const { tokens } = this;
    this.zoneSign = tokens.take().kind === "+" ? 1 : -1;
    const joined = tokens.number(4, 0, 2359);
    if (joined === undefined) {
      this.zoneHours = tokens.number(2, 0, 23);
      if (this.zoneHours === undefined || !tokens.skip(":")) return false;
      this.zoneMinutes = tokens.number(2, 0, 59);
    } else {
      [this.zoneHours, this.zoneMinutes] = [Math.floor(joined / 100), joined % 100];
    }
    return this.zoneMinutes !== undefined && this.zoneMinutes < 60;
  }

  /** @param {Token} token */
  readLoosely(token) {
    if (token.kind === "number") return this.readNumber(token.value);
    if (token.kind === "word") return this.readWord(token.text);
    const afterUtc = this.zoneHours === 0 && this.zoneMinutes === 0;
    if (isSign(token) && (afterUtc || this.time.length > 0)) return this.readOffset(token.kind);
    return !(this.sawNumber && (isSign(token) || token.kind === ")"));
  }

  /** @param {number} number */
  readNumber(number) {
    const { tokens, time, date } = this;
    this.sawNumber = true;
    if (tokens.skip(":")) {
      if (tokens.skip(":")) return time.push(number, 0) === 2;
      tokens.skip(".");
      return time.push(number) <= 4;
    }
    const continuesTime = number <= LARGEST[time.length];
    if (tokens.skip(".") && continuesTime) {
      if (tokens.next.kind !== "number") return false;
      this.endTime(number, millisecondsOf(tokens.take()));
      return true;
    }
    if (this.zoneHours !== undefined && this.zoneMinutes === undefined && number < 60) {
      this.zoneMinutes = number;
      return true;
    }
    if (continuesTime) {
      this.endTime(number);
      const { next } = tokens;
      return next.kind === "end" || next.kind === "space" || next.text === "z" || isSign(next);
    }
    tokens.skip("-");
    return date.push(number) <= 3;
  }

  /** @param {number[]} numbers The last of the time. No later number is taken for a part of it. */
  endTime(...numbers) {
    this.time.push(...numbers, 0, 0);
    this.time.length = 4;
  }

  /** @param {string} word */
  readWord(word) {
    const month = MONTHS.indexOf(word.slice(0, 3)) + 1;
    const zoneHours = ZONE_HOURS.get(word);
    if ((word === "am" || word === "pm") && this.time.length > 0) {
      this.halfDay = word === "am" ? 0 : 12;
    } else if (month > 0) {
      this.namedMonth = month;
      this.tokens.skip("-");
    } else if (zoneHours !== undefined && this.sawNumber) {
      this.setZone(zoneHours);
    } else {
      // A label such as "Q3" is not a word and a number.
      return !this.sawNumber && this.tokens.next.kind !== "number";
    }
    return true;
  }

  /** @param {string} sign */
  readOffset(sign) {
    const { tokens } = this;
    const { text, value } = tokens.next.kind === "number" ? tokens.take() : { text: "", value: 0 };
    this.sawNumber = true;
    this.zoneSign = sign === "+" ? 1 : -1;
    if (tokens.next.kind === ":") {
      [this.zoneHours, this.zoneMinutes] = [value, undefined];
      return true;
    }
    [this.zoneHours, this.zoneMinutes] =
      text.length > 2 ? [Math.floor(value / 100), value % 100] : [value, 0];
    return text.length >= 1 && text.length <= 4;
  }

  /** @param {number} hours */
  setZone(hours) {
    [this.zoneSign, this.zoneHours, this.zoneMinutes] = [hours < 0 ? -1 : 1, Math.abs(hours), 0];
  }

  /** The year, the month from 0 and the day. What is missing is 1, which as a year is 2001. */
  dateFields() {
    if (this.date.length === 0) return undefined;
    const [first, second = 1, third = 1] = this.date;
    const yearFirst = this.isIso || !isDay(first);
    const [year, month, day] = this.namedMonth
      ? [yearFirst ? first : second, this.namedMonth, yearFirst ? second : first]
      : yearFirst
        ? [first, second, third]
        : [third, first, second];
    if (month < 1 || month > 12 || !isDay(day)) return undefined;
    const century = this.isIso || year < 0 || year > 99 ? 0 : year < 50 ? 2000 : 1900;
    return [century + year, month - 1, day];
  }

  timeFields() {
    const [given = 0, minute = 0, second = 0, millisecond = 0] = this.time;
    if (this.halfDay !== undefined && given > 12) return undefined;
    const hour = this.halfDay === undefined ? given : (given % 12) + this.halfDay;
    const valid =
      hour === 24
        ? minute + second + millisecond === 0
        : hour < 24 && minute < 60 && second < 60 && millisecond < 1000;
    return valid ? [hour, minute, second, millisecond] : undefined;
  }

  result() {
    const [date, time] = [this.dateFields(), this.timeFields()];
    if (!date || !time) return NaN;
    const local = timeOf(date.concat(time));
    if (this.zoneSign === 0) return localZone().toUtc(local);
    // V8 counts the offset in 32 bits.
    const seconds = ((this.zoneHours ?? 0) * 3600 + (this.zoneMinutes ?? 0) * 60) | 0;
    return seconds < 0 ? NaN : local - this.zoneSign * seconds * 1000;
  }
}

/** @param {string} text */
export function parseDate(text) {
  if (USUAL_WITH_ZONE.test(text)) return engineParse(text.replace(" ", "T"));
  const usual = USUAL_LOCAL.test(text) ? engineParse(text) : NaN;
  if (!Number.isNaN(usual)) return isUtc() ? usual : localZone().toUtc(usual);
  const reader = new Reader(text);
  const time = reader.read() ? reader.result() : NaN;
  return Math.abs(time) <= 8.64e15 ? time : NaN;
}
