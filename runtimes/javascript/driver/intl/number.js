// `Intl.NumberFormat`, `Intl.PluralRules` and `Intl.RelativeTimeFormat`.

import { toPrimitive } from "../properties.js";
import { NO_HEADER, callForHeader, callForText } from "../services.js";
import { mendParts } from "./number_symbols.js";
import { Options, ask, chooseLocale, defined, joinParts, partsOf, unsupported } from "./options.js";

const ROUNDING_MODES = "ceil floor expand trunc halfCeil halfFloor halfExpand halfTrunc halfEven";
/** How `resolvedOptions` words the rounding that compact notation has by default. */
const COMPACT_ROUNDING = {
  minimumSignificantDigits: 1,
  maximumSignificantDigits: 2,
  minimumFractionDigits: 0,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
};
const PLURAL_SAMPLES = [...Array(201).keys(), 0.5, 1.5, 1e6];

/** @param {Options} options @param {number} least @param {number} most @param {boolean} [compact] */
function digitOptions(options, least, most, compact) {
  const minimumIntegerDigits = options.integer("minimumIntegerDigits", 1, 21) ?? 1;
  const minSignificant = options.integer("minimumSignificantDigits", 1, 21);
  const maxSignificant = options.integer("maximumSignificantDigits", minSignificant ?? 1, 21);
  const min = options.integer("minimumFractionDigits", 0, 20);
  const max = options.integer("maximumFractionDigits", min ?? 0, 20);
  options.choice("roundingPriority", "auto !morePrecision !lessPrecision");
  if ((options.integer("roundingIncrement", 1, 5000) ?? 1) !== 1)
    throw unsupported(`${options.owner} with roundingIncrement`);
  if (minSignificant !== undefined || maxSignificant !== undefined) {
    return {
      minimumIntegerDigits,
      minimumSignificantDigits: minSignificant ?? 1,
      maximumSignificantDigits: maxSignificant ?? 21,
    };
  }
  if (compact && min === undefined && max === undefined) return { minimumIntegerDigits };
  return {
    minimumIntegerDigits,
    minimumFractionDigits: min ?? Math.min(least, max ?? least),
    maximumFractionDigits: max ?? Math.max(most, min ?? most),
  };
}

/** @param {any} given Its exact digits, which a long numeric string keeps. */
function decimalOf(given) {
  const value = Object(given) === given ? toPrimitive(given, "number") : given;
  if (typeof value === "bigint") return String(value);
  const number = +value;
  if (typeof value === "string" && Number.isFinite(number) && number !== 0) {
    const text = value.trim().toLowerCase();
    if (/^0[box]/.test(text)) return String(BigInt(text));
    return text
      .replace(/^\+/, "")
      .replace(/(?<!\d)\./, "0.")
      .replace(/\.(?!\d)/, "");
  }
  return Object.is(number, -0) ? "-0" : String(number);
}

/** @param {Options} options @param {string} style They are checked whatever the style. */
function currencyOptions(options, style) {
  const currency = options.text("currency")?.toUpperCase();
  if (currency !== undefined && !/^[A-Z]{3}$/.test(currency))
    throw new RangeError(`Invalid currency code : ${options.text("currency")}`);
  const currencyDisplay = options.choice(
    "currencyDisplay",
    "symbol narrowSymbol code name",
    "symbol",
  );
  const currencySign = options.choice("currencySign", "standard accounting", "standard");
  if (style !== "currency") return undefined;
  if (currency === undefined) throw new TypeError("Currency code is required with currency style.");
  return { currency, currencyDisplay, currencySign };
}

/** @param {Options} options @param {boolean} compact */
function groupingOf(options, compact) {
  const given = options.given.useGrouping;
  if (given === undefined || given === "true" || given === "false")
    return compact ? "min2" : "auto";
  if (given === true) return "always";
  return given ? options.choice("useGrouping", "auto always min2") : false;
}

export class NumberFormat {
  #resolved;
  #request;
  #format = (/** @type {unknown} */ value) => joinParts(this.formatToParts(value));

  /** @param {unknown} [locales] @param {unknown} [given] */
  constructor(locales, given) {
    const locale = chooseLocale(locales, ["nu"]);
    const options = new Options("NumberFormat", given);
    const style = options.choice("style", "decimal percent currency !unit", "decimal");
    const money = currencyOptions(options, style);
    const notation = options.choice(
      "notation",
      "standard compact !scientific !engineering",
      "standard",
    );
    const compact = notation === "compact";
    const least = money ? callForHeader("currency_digits", NO_HEADER, money.currency) : 0;
    this.#resolved = defined({
      locale: locale.tag,
      numberingSystem: options.numberingSystem(locale),
      style,
      ...money,
      ...digitOptions(options, least, style === "decimal" ? 3 : least, compact),
      useGrouping: groupingOf(options, compact),
      notation,
      compactDisplay: compact ? options.choice("compactDisplay", "short long", "short") : undefined,
      signDisplay: options.choice("signDisplay", "auto never always exceptZero negative", "auto"),
      roundingMode: options.choice("roundingMode", ROUNDING_MODES, "halfExpand"),
      roundingIncrement: 1,
      trailingZeroDisplay: options.choice("trailingZeroDisplay", "auto stripIfInteger", "auto"),
      roundingPriority: "auto",
    });
    if (compact && style === "percent")
      throw unsupported("Intl.NumberFormat with compact percentages");
    this.#request = JSON.stringify({
      ...this.#resolved,
      useGrouping: this.#resolved.useGrouping || "never",
    });
  }

  get format() {
    return this.#format;
  }

  /** @param {unknown} value */
  formatToParts(value) {
    const decimal = decimalOf(value);
    return mendParts(
      partsOf(ask(() => callForHeader("format_number", this.#request, decimal))),
      this.#resolved,
    );
  }

  resolvedOptions() {
    const { maximumSignificantDigits, maximumFractionDigits } = this.#resolved;
    const usesOwnRule =
      maximumSignificantDigits === undefined && maximumFractionDigits === undefined;
    return { ...this.#resolved, ...(usesOwnRule && COMPACT_ROUNDING) };
  }
}

export class PluralRules {
  #resolved;

  /** @param {unknown} [locales] @param {unknown} [given] */
  constructor(locales, given) {
    const options = new Options("PluralRules", given);
    const type = options.choice("type", "cardinal ordinal", "cardinal");
    this.#resolved = { locale: chooseLocale(locales).tag, type, ...digitOptions(options, 0, 3) };
  }

  /** @param {any} given */
  select(given) {
    const value = +given;
    if (!Number.isFinite(value)) return "other";
    return ask(() => callForText("plural_category", this.#resolved, decimalOf(value)));
  }

  resolvedOptions() {
    const categories = new Set(PLURAL_SAMPLES.map((sample) => this.select(sample))).add("other");
    return { ...this.#resolved, pluralCategories: [...categories].toSorted() };
  }
}

export class RelativeTimeFormat {
  #resolved;

  /** @param {unknown} [locales] @param {unknown} [given] */
  constructor(locales, given) {
    const locale = chooseLocale(locales, ["nu"]);
    const options = new Options("RelativeTimeFormat", given);
    this.#resolved = {
      locale: locale.tag,
      style: options.choice("style", "long short narrow", "long"),
      numeric: options.choice("numeric", "always auto", "always"),
      numberingSystem: options.numberingSystem(locale),
    };
  }

  /** @param {any} given @param {string} unit */
  format(given, unit) {
    const value = +given;
    if (!Number.isFinite(value)) throw new RangeError(`Invalid time value: ${value}`);
    const request = {
      ...this.#resolved,
      unit: String(unit).replace(/s$/, ""),
      maximumFractionDigits: 3,
    };
    /** @param {number} amount @param {string} numeric */
    const word = (amount, numeric) =>
      ask(() => callForText("format_relative_time", { ...request, numeric }, decimalOf(amount)));
    // A word such as "today" stands for anything within half a hundredth of it, on either side.
    const whole = Math.round(value) + 0;
    const isNear =
      Math.abs(whole) <= 2 && Math.trunc(Math.abs(value) * 100 + 0.5) === Math.abs(whole) * 100;
    const phrase = request.numeric === "auto" && isNear && word(whole, "auto");
    return phrase && phrase !== word(whole, "always") ? phrase : word(value, "always");
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }
}
