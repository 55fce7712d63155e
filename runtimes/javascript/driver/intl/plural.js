// `Intl.PluralRules`, and the plural forms that the other formatters choose by.

import { cached, forLanguage, supplementalMember } from "./cldr.js";
import { decimalOf, readDigitOptions, round } from "./decimal.js";
import { chooseLocale } from "./negotiation.js";
import { Options, defined } from "./options.js";
import { canonicalList } from "./tags.js";

/** @typedef {import("./decimal.js").Rounded} Rounded */
/** @typedef {(operands: Record<string, number>) => boolean} Test */
/** @typedef {{ category: string, alternatives: Test[][] }} Rule */

/** @param {string} text Such as "n % 100 != 3..10,13". @returns {Test} */
function parseRelation(text) {
  const [, operand, modulus, not, list] = /(\w)(?: % (\d+))? (!?)= (\S+)/.exec(text) ?? [];
  const ranges = list.split(",").map((range) => range.split("..").map(Number));
  return (operands) => {
    const value = modulus ? operands[operand] % Number(modulus) : operands[operand];
    const isIn = ranges.some(([low, high = low]) => value >= low && value <= high);
    return (isIn && Number.isInteger(value)) === !not;
  };
}

/** @param {string} locale @param {string} [type] @returns {Rule[]} All but the rule for "other". */
export function pluralRules(locale, type = "cardinal") {
  return cached(`${type} rules ${locale}`, () => {
    // The other Portuguese locales follow Portugal's rules, and Brazil has those of `pt`.
    const name = /^pt-(?!BR)/.test(locale) ? "pt-PT" : locale;
    const rules = forLanguage(type === "ordinal" ? "ordinals" : "plurals", name) ?? {};
    return Object.keys(rules)
      .toSorted()
      .flatMap((key) => {
        const condition = rules[key].split("@")[0].trim();
        if (!condition) return [];
        const alternatives = condition
          .split(" or ")
          .map((/** @type {string} */ all) => all.split(" and ").map(parseRelation));
        return { category: key.replace("pluralRule-count-", ""), alternatives };
      });
  });
}

/** @param {Rule[]} rules @param {Rounded} value @param {number} [exponent] That is shown with it. */
export function categoryOf(rules, value, exponent = 0) {
  if (value.special) return "other";
  let { integer, fraction } = value;
  if (exponent > 0) {
    integer += fraction.slice(0, exponent).padEnd(exponent, "0");
    fraction = fraction.slice(exponent);
  } else if (exponent < 0) {
    fraction = integer.padStart(-exponent, "0").slice(exponent) + fraction;
    integer = integer.slice(0, exponent);
  }
  // ICU keeps the last 18 digits. A rule needs only the last seven, and whether there are others.
  const i = Number(integer.slice(-9)) + (Number(integer.slice(-18, -9)) ? 1e9 : 0);
  const operands = {
    i,
    n: (i || (Number(integer) ? 1e9 : 0)) + (Number(fraction) ? 0.5 : 0),
    v: fraction.length,
    f: Number(fraction),
    t: Number(fraction.replace(/0+$/, "")),
    e: exponent,
  };
  const holds = (/** @type {Test} */ test) => test(operands);
  return (
    rules.find((rule) => rule.alternatives.some((all) => all.every(holds)))?.category ?? "other"
  );
}

/** @param {string} locale @param {string} start @param {string} end @returns {string} */
export const rangeCategory = (locale, start, end) =>
  forLanguage("pluralRanges", locale)?.[`pluralRange-start-${start}-end-${end}`] ?? "other";

/** @param {string} name */
const hasPluralRules = (name) =>
  name !== "und" && supplementalMember("plurals", name) !== undefined;

export class PluralRules {
  static isAvailable = hasPluralRules;
  #locale;
  #type;
  #rounding;
  #rules;

  /** @param {unknown} locales @param {unknown} given */
  constructor(locales, given) {
    const requested = canonicalList(locales);
    const options = Options.coerced("PluralRules", given);
    options.matcher();
    this.#type = options.choice("type", "cardinal ordinal", "cardinal");
    this.#rounding = readDigitOptions(options, 0, 3);
    this.#locale = chooseLocale(requested, {}, hasPluralRules).tag;
    this.#rules = pluralRules(this.#locale, this.#type);
  }

  /** @param {any} value */
  select(value) {
    return categoryOf(this.#rules, round(decimalOf(+value), this.#rounding));
  }

  /** @param {any} start @param {any} end */
  selectRange(start, end) {
    if (start === undefined) throw new TypeError("Invalid startRange : undefined");
    if (end === undefined) throw new TypeError("Invalid endRange : undefined");
    const [from, to] = [+start, +end];
    if (Number.isNaN(from)) throw new RangeError("Invalid startRange : NaN");
    if (Number.isNaN(to)) throw new RangeError("Invalid endRange : NaN");
    return rangeCategory(this.#locale, this.select(from), this.select(to));
  }

  resolvedOptions() {
    const categories = this.#rules.map(({ category }) => category);
    return defined({
      locale: this.#locale,
      type: this.#type,
      ...this.#rounding,
      roundingPriority: undefined,
      pluralCategories: [...categories, "other"],
    });
  }
}
