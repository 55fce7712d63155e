// `Intl.NumberFormat`.

import { decimalOf, readDigitOptions } from "./decimal.js";
import { chooseLocale } from "./negotiation.js";
import { UNITS, currencyDigits, numberingKeyword, numberingSystemOf } from "./number_data.js";
import { NumberWriter } from "./number_writer.js";
import { Options, defined, joinParts, mergeLiterals, rangeParts } from "./options.js";
import { canonicalList } from "./tags.js";

const ROUNDING_MODES = "ceil floor expand trunc halfCeil halfFloor halfExpand halfTrunc halfEven";
const INCREMENTS = new Set([1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000]);

/** @param {Options} options They are checked whatever the style. @returns {Record<string, any>} */
function readStyle(options) {
  const style = options.choice("style", "decimal percent currency unit", "decimal");
  const currency = options.text("currency");
  if (currency === undefined && style === "currency")
    throw new TypeError("Currency code is required with currency style.");
  if (currency !== undefined && !/^[A-Za-z]{3}$/.test(currency))
    throw new RangeError(`Invalid currency code : ${currency}`);
  const currencyDisplay = options.choice(
    "currencyDisplay",
    "symbol narrowSymbol code name",
    "symbol",
  );
  const currencySign = options.choice("currencySign", "standard accounting", "standard");
  const unit = options.text("unit");
  if (unit === undefined && style === "unit")
    throw new TypeError("Invalid unit argument for Intl.NumberFormat() ''");
  const units = unit?.split("-per-") ?? [];
  if (units.length > 2 || !units.every((one) => UNITS.includes(one)))
    throw new RangeError(`Invalid unit argument for Intl.NumberFormat() '${unit}'`);
  const unitDisplay = options.choice("unitDisplay", "short narrow long", "short");
  if (style === "currency")
    return { style, currency: currency?.toUpperCase(), currencyDisplay, currencySign };
  return style === "unit" ? { style, unit, unitDisplay } : { style };
}

/** @param {Options} options @param {boolean} compact */
function readGrouping(options, compact) {
  const given = options.given.useGrouping;
  if (given === true) return "always";
  if (!given && given !== undefined) return false;
  const text = `${given ?? true}`;
  if (text === "true" || text === "false") return compact ? "min2" : "auto";
  return options.check("useGrouping", text, "auto always min2");
}

export class NumberFormat {
  #resolved;
  #writer;

  /** @param {unknown} locales @param {unknown} given */
  constructor(locales, given) {
    const requested = canonicalList(locales);
    const options = Options.coerced("NumberFormat", given);
    options.matcher();
    const locale = chooseLocale(requested, {
      nu: numberingKeyword(options.keyword("numberingSystem")),
    });
    const style = readStyle(options);
    const roundingIncrement = options.integer("roundingIncrement", 1, 5000) ?? 1;
    if (!INCREMENTS.has(roundingIncrement))
      throw new RangeError("roundingIncrement value is out of range.");
    const notation = options.choice(
      "notation",
      "standard scientific engineering compact",
      "standard",
    );
    const compact = notation === "compact";
    const least = style.style === "currency" ? currencyDigits(style.currency) : 0;
    const isFixed =
      roundingIncrement !== 1 || style.style === "currency" || style.style === "percent";
    const { roundingPriority = "auto", ...digits } = readDigitOptions(
      options,
      least,
      isFixed ? least : 3,
      compact,
    );
    if (roundingIncrement !== 1) {
      if (digits.maximumSignificantDigits)
        throw new TypeError("RoundingType is not fractionDigits");
      if (digits.maximumFractionDigits !== digits.minimumFractionDigits)
        throw new RangeError("maximumFractionDigits value is out of range.");
    }
    const trailingZeroDisplay = options.choice(
      "trailingZeroDisplay",
      "auto stripIfInteger",
      "auto",
    );
    const compactDisplay = options.choice("compactDisplay", "short long", "short");
    this.#resolved = defined({
      locale: locale.tag,
      numberingSystem: numberingSystemOf(locale),
      ...style,
      ...digits,
      useGrouping: readGrouping(options, compact),
      notation,
      compactDisplay: compact ? compactDisplay : undefined,
      signDisplay: options.choice("signDisplay", "auto never always exceptZero negative", "auto"),
      roundingMode: options.choice("roundingMode", ROUNDING_MODES, "halfExpand"),
      roundingIncrement,
      trailingZeroDisplay,
      roundingPriority,
    });
    this.#writer = new NumberWriter(locale.data, this.#resolved);
  }

  /** @param {unknown} value */
  format(value) {
    return joinParts(this.#writer.write(decimalOf(value)));
  }

  /** @param {unknown} value */
  formatToParts(value) {
    return mergeLiterals(this.#writer.write(decimalOf(value)));
  }

  /** @param {unknown} start @param {unknown} end */
  formatRange(start, end) {
    return joinParts(this.formatRangeToParts(start, end));
  }

  /** @param {unknown} start @param {unknown} end */
  formatRangeToParts(start, end) {
    if (start === undefined) throw new TypeError("Invalid start : undefined");
    if (end === undefined) throw new TypeError("Invalid end : undefined");
    const [from, to] = [decimalOf(start), decimalOf(end)];
    if (from.special === "nan") throw new RangeError("Invalid start : NaN");
    if (to.special === "nan") throw new RangeError("Invalid end : NaN");
    return rangeParts(this.#writer.writeRange(from, to));
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }
}
