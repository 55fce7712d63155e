// `Intl.NumberFormat`, `Intl.PluralRules` and `Intl.RelativeTimeFormat`.

import { host } from "../host.js";
import { Options, ask, chooseLocale, defined, joinParts, partsOf, unsupported } from "./options.js";

const ROUNDING_MODES = "ceil floor expand trunc halfCeil halfFloor halfExpand halfTrunc halfEven";
const PLURAL_SAMPLES = [...Array(201).keys(), 0.5, 1.5, 1e6];

/** @param {Options} options @param {number} least @param {number} most @param {boolean} [compact] */
function digitOptions(options, least, most, compact) {
  const minimumIntegerDigits = options.integer("minimumIntegerDigits", 1, 21) ?? 1;
  const minSignificant = options.integer("minimumSignificantDigits", 1, 21);
  const maxSignificant = options.integer("maximumSignificantDigits", minSignificant ?? 1, 21);
  const min = options.integer("minimumFractionDigits", 0, 100);
  const max = options.integer("maximumFractionDigits", min ?? 0, 100);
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

/** @param {any} value Its exact digits, which a long numeric string keeps. */
function decimalOf(value) {
  if (typeof value === "bigint" || (typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value)))
    return String(value);
  const number = Number(value);
  return Object.is(number, -0) ? "-0" : String(number);
}

/** @param {Options} options */
function currencyOptions(options) {
  const currency = options.text("currency")?.toUpperCase();
  if (currency === undefined) throw new TypeError("Currency code is required with currency style.");
  if (!/^[A-Z]{3}$/.test(currency))
    throw new RangeError(`Invalid currency code : ${options.text("currency")}`);
  return {
    currency,
    currencyDisplay: options.choice("currencyDisplay", "symbol narrowSymbol code name", "symbol"),
    currencySign: options.choice("currencySign", "standard accounting", "standard"),
  };
}

/** @param {Options} options @param {boolean} compact */
function groupingOf(options, compact) {
  const given = options.given.useGrouping;
  if (given === undefined) return compact ? "min2" : "auto";
  if (given === true) return "always";
  return given ? options.choice("useGrouping", "auto always min2") : false;
}

export class NumberFormat {
  #resolved;
  #request;

  /** @param {unknown} [locales] @param {unknown} [given] */
  constructor(locales, given) {
    const locale = chooseLocale(locales);
    const options = new Options("NumberFormat", given);
    const style = options.choice("style", "decimal percent currency !unit", "decimal");
    const money = style === "currency" ? currencyOptions(options) : undefined;
    const notation = options.choice(
      "notation",
      "standard compact !scientific !engineering",
      "standard",
    );
    const compact = notation === "compact";
    const least = money ? host.currencyDigits(money.currency) : 0;
    this.#resolved = defined({
      locale: locale.tag,
      numberingSystem: options.text("numberingSystem") ?? locale.numberingSystem,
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
    return (/** @type {unknown} */ value) => joinParts(this.formatToParts(value));
  }

  /** @param {unknown} value */
  formatToParts(value) {
    const decimal = decimalOf(value);
    return partsOf(ask(() => host.formatNumber(this.#request, decimal)));
  }

  resolvedOptions() {
    return { ...this.#resolved };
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

  /** @param {unknown} value */
  select(value) {
    if (!Number.isFinite(Number(value))) return "other";
    return ask(() => host.pluralCategory(JSON.stringify(this.#resolved), decimalOf(Number(value))));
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
    const locale = chooseLocale(locales);
    const options = new Options("RelativeTimeFormat", given);
    this.#resolved = {
      locale: locale.tag,
      style: options.choice("style", "long short narrow", "long"),
      numeric: options.choice("numeric", "always auto", "always"),
      numberingSystem: options.text("numberingSystem") ?? locale.numberingSystem,
    };
  }

  /** @param {unknown} value @param {string} unit */
  format(value, unit) {
    if (!Number.isFinite(Number(value))) throw new RangeError(`Invalid time value: ${value}`);
    const request = {
      ...this.#resolved,
      unit: String(unit).replace(/s$/, ""),
      maximumFractionDigits: 3,
    };
    return ask(() => host.formatRelativeTime(JSON.stringify(request), decimalOf(Number(value))));
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }
}
