// Writes a number in layers, as ICU does: its digits, its exponent, the pattern's sign and symbols
// around those, and the words of a unit around it all.

import { localeData } from "./cldr.js";
import { round, scaled } from "./decimal.js";
import {
  currencyData,
  digitWriter,
  homeCurrencyLayout,
  numberData,
  pluralForm,
  unitPatterns,
} from "./number_data.js";
import { fill, fillParts, joinParts, literal, withSource } from "./options.js";
import { categoryOf, pluralRules, rangeCategory } from "./plural.js";

/** @typedef {import("./options.js").Part} Part */
/** @typedef {import("./decimal.js").Decimal} Decimal */
/** @typedef {import("./decimal.js").Rounded} Rounded */
/** @typedef {{ prefix: Part[], suffix: Part[], hidesNumber: boolean }} Affixes */
/** @typedef {{ shown: Rounded, exponent: number, body: Part[], affixes: Affixes }} Layers */

const NUMBER_IN_PATTERN = /[#0][#0,.]*/;
const PADDED = /^([\s\u061C\u200E\u200F]*)(.*?)([\s\u061C\u200E\u200F]*)$/s;

/** @param {string} type @param {string} text Spaces and direction marks around it are literals. */
function field(type, text) {
  const [, before, value, after] = PADDED.exec(text) ?? [];
  return [literal(before), { type, value }, literal(after)].filter((part) => part.value);
}

/** @param {Affixes} affixes */
const textOf = ({ prefix, suffix }) => `${joinParts(prefix)}0${joinParts(suffix)}`;

/** @param {Affixes} affixes @param {Part[]} body Letters of a currency do not touch a digit. */
function surround({ prefix, suffix, hidesNumber }, body) {
  if (prefix.length + suffix.length === 0) return body;
  if (hidesNumber) return prefix;
  /** @param {Part | undefined} part @param {number} side @param {Part | undefined} neighbour */
  const gap = (part, side, neighbour) =>
    part?.type === "currency" &&
    /[^\p{S}\p{Z}]/u.test([...part.value].at(side) ?? "") &&
    /^\p{Nd}/u.test(neighbour?.value ?? "")
      ? [literal("\u00A0")]
      : [];
  return prefix.concat(
    gap(prefix.at(-1), -1, body[0]),
    body,
    gap(suffix[0], 0, body.at(-1)),
    suffix,
  );
}

export class NumberWriter {
  #locale;
  #options;
  #symbols;
  #digits;
  #pattern;
  #currencySign = "";
  /** @type {number[]} The size of the last group of digits, and of the others. */
  #groups = [];
  #fewestGrouped = Infinity;
  /** @type {Record<string, string> | undefined} */
  #compact;
  /** @type {((category: string) => string) | undefined} */
  #words;
  /** @type {import("./plural.js").Rule[] | undefined} */
  #rules;
  /** @type {Map<string, Affixes>} */
  #affixes = new Map();

  /** @param {string} locale One with data. @param {Record<string, any>} options Resolved. */
  constructor(locale, options) {
    const { style, numberingSystem, unitDisplay = "short", useGrouping } = options;
    const data = (/** @type {string} */ kind) => numberData(locale, numberingSystem, kind);
    const compact = options.notation === "compact";
    const unit = style === "percent" ? "percent" : options.unit;
    this.#locale = locale;
    this.#options = options;
    this.#digits = digitWriter(numberingSystem);
    this.#symbols = data("symbols");
    this.#pattern = data("decimalFormats").standard;
    if (compact) this.#compact = data("decimalFormats")[options.compactDisplay].decimalFormat;
    if (style === "currency") this.#useCurrency(data("currencyFormats"));
    else if (unit === "percent" && unitDisplay !== "long" && !compact)
      this.#pattern = data("percentFormats").standard;
    else if (unit) this.#words = unitPatterns(locale, unit, unitDisplay);

    const minimumGrouping = Number(localeData("numbers", locale, "minimumGroupingDigits"));
    const sizes = /[#0,]+/.exec(this.#pattern)?.[0].split(",").slice(1) ?? [];
    if (useGrouping && (sizes.length > 0 || useGrouping === "always")) {
      this.#groups = [sizes.at(-1)?.length ?? 3, sizes[0]?.length ?? 3];
      const least = { always: 1, min2: Math.max(2, minimumGrouping) }[String(useGrouping)];
      this.#fewestGrouped = this.#groups[0] + (least ?? minimumGrouping);
    }
  }

  /** @param {Record<string, any>} formats */
  #useCurrency(formats) {
    const { currency, currencyDisplay, currencySign, signDisplay } = this.#options;
    const latin = numberData(this.#locale, "latn", "currencyFormats");
    const own = { ...homeCurrencyLayout(this.#locale), ...currencyData(this.#locale, currency) };
    const { decimal, group, currencyDecimal = decimal, currencyGroup = group } = this.#symbols;
    this.#symbols = {
      ...this.#symbols,
      decimal: own.decimal ?? currencyDecimal,
      group: own.group ?? currencyGroup,
    };
    if (currencyDisplay === "name") {
      const patterns = { ...latin, ...formats };
      this.#words = (category) => {
        const name = pluralForm(own, "displayName", category) ?? own.displayName ?? currency;
        return fill(pluralForm(patterns, "unitPattern", category) ?? "{0} {1}", "{0}", name);
      };
      return;
    }
    const narrow = currencyDisplay === "narrowSymbol" ? own["symbol-alt-narrow"] : undefined;
    this.#currencySign = currencyDisplay === "code" ? currency : (narrow ?? own.symbol ?? currency);
    this.#pattern = own.pattern ?? formats[signDisplay === "never" ? "standard" : currencySign];
    this.#compact &&= (formats.short ?? latin.short).standard;
  }

  /** @param {Rounded} shown @param {number} [exponent] */
  category(shown, exponent) {
    return categoryOf((this.#rules ??= pluralRules(this.#locale)), shown, exponent);
  }

  /** @param {number} magnitude The key of its compact patterns, such as "10000". */
  #compactKey(magnitude) {
    let key = `1${"0".repeat(Math.max(0, Math.min(magnitude, 20)))}`;
    while (key && !this.#compact?.[`${key}-count-other`]) key = key.slice(0, -1);
    return key;
  }

  /** @param {number} magnitude Gives the power of ten that the notation takes out of the number. */
  #exponentFor(magnitude) {
    const { notation } = this.#options;
    if (notation === "scientific") return magnitude;
    if (notation === "engineering") return 3 * Math.floor(magnitude / 3);
    const key = this.#compactKey(magnitude);
    const pattern = this.#compact?.[`${key}-count-other`] ?? "0";
    return pattern === "0" ? 0 : key.length - (/0+/.exec(pattern)?.[0].length ?? 1);
  }

  /** @param {Rounded} shown @returns {Part[]} */
  #writeDigits({ special, integer, fraction }) {
    if (special) return [{ type: special, value: this.#symbols[special] }];
    const parts = [];
    let start = 0;
    if (integer.length >= this.#fewestGrouped) {
      const [last, others] = this.#groups;
      const stop = integer.length - last;
      for (let end = stop % others || others; end <= stop; start = end, end += others) {
        parts.push({ type: "integer", value: this.#digits(integer.slice(start, end)) });
        parts.push({ type: "group", value: this.#symbols.group });
      }
    }
    parts.push({ type: "integer", value: this.#digits(integer.slice(start)) });
    if (fraction) {
      parts.push({ type: "decimal", value: this.#symbols.decimal });
      parts.push({ type: "fraction", value: this.#digits(fraction) });
    }
    return parts;
  }

  /** @param {Rounded} shown */
  #signOf({ negative, digits, special }) {
    const { signDisplay } = this.#options;
    const isZero = !digits && special !== "infinity";
    if (signDisplay === "never") return "";
    if (isZero && (signDisplay === "exceptZero" || signDisplay === "negative")) return "";
    if (negative) return "-";
    return signDisplay === "always" || signDisplay === "exceptZero" ? "+" : "";
  }

  /** @param {string} pattern @param {string} signs Such as "-", or "~+". @returns {Affixes} */
  #parseAffixes(pattern, signs) {
    const [positive, negative] = pattern.split(";");
    const fits = negative && (signs.includes("-") || (signs && negative.includes("-")));
    const chosen = fits ? negative : signs ? `-${positive}` : positive;
    /** @type {Record<string, string>} */
    const names = { "-": "minusSign", "+": "plusSign", "~": "approximatelySign" };
    const percent = this.#options.style === "unit" ? "unit" : "percentSign";
    /** @param {string} text */
    const partsOf = (text = "") =>
      (text.match(/[-%¤]|(?:'[^']*'|[^-%¤'])+/g) ?? []).flatMap((token) => {
        if (token === "-")
          return [...signs].flatMap((s) => field(names[s], this.#symbols[names[s]]));
        if (token === "%") return field(percent, this.#symbols.percentSign);
        if (token === "¤") return field("currency", this.#currencySign);
        return field(pattern === this.#pattern ? "literal" : "compact", token.replaceAll("'", ""));
      });
    // French has "mille" with no digit at all.
    const [prefix, suffix] = chosen.split(NUMBER_IN_PATTERN);
    return { prefix: partsOf(prefix), suffix: partsOf(suffix), hidesNumber: suffix === undefined };
  }

  /** @param {Decimal} given @param {string} [mark] "~" if it is approximate. @returns {Layers} */
  #layers(given, mark = "") {
    const options = /** @type {any} */ (this.#options);
    const value = options.style === "percent" ? scaled(given, 2) : given;
    const isPlain = options.notation === "standard" || value.special;
    let exponent = isPlain ? 0 : this.#exponentFor(value.point - 1);
    let shown = round(scaled(value, -exponent), options);
    if (!isPlain && shown.digits && shown.point + exponent > value.point) {
      // Rounding can carry into the next unit, as from 999.9K to 1M.
      const carried = scaled(shown, exponent);
      exponent = this.#exponentFor(carried.point - 1);
      shown = round(scaled(carried, -exponent), options);
    }
    const body = this.#writeDigits(shown);
    let pattern = this.#pattern;
    if (this.#compact && !isPlain) {
      const key = this.#compactKey(shown.point - 1 + exponent);
      const exact =
        shown.fraction || shown.negative
          ? undefined
          : this.#compact[`${key}-count-${shown.integer}`];
      const compact = exact ?? pluralForm(this.#compact, key, this.category(shown));
      if (compact && compact !== "0") pattern = compact;
    } else if (!isPlain) {
      body.push(...field("exponentSeparator", this.#symbols.exponential));
      if (exponent < 0) body.push(...field("exponentMinusSign", this.#symbols.minusSign));
      body.push({ type: "exponentInteger", value: this.#digits(`${Math.abs(exponent)}`) });
    }
    const signs = mark + this.#signOf(shown);
    const key = `${signs} ${pattern}`;
    let affixes = this.#affixes.get(key);
    if (!affixes) this.#affixes.set(key, (affixes = this.#parseAffixes(pattern, signs)));
    return { shown, exponent, body, affixes };
  }

  /** @param {Part[]} parts @param {string} category */
  #withWords(parts, category) {
    const type = this.#options.style === "currency" ? "currency" : "unit";
    return fillParts(this.#words?.(category) ?? "{0}", [parts], (text) => field(type, text));
  }

  /** @param {Decimal} value @param {string} [mark] */
  write(value, mark) {
    const { shown, exponent, body, affixes } = this.#layers(value, mark);
    const parts = surround(affixes, body);
    return this.#words ? this.#withWords(parts, this.category(shown, exponent)) : parts;
  }

  /** @param {Decimal} start @param {Decimal} end */
  writeRange(start, end) {
    const [from, to] = [this.#layers(start), this.#layers(end)];
    const hasSameAffixes = textOf(from.affixes) === textOf(to.affixes);
    const isSame =
      from.shown.negative === to.shown.negative && joinParts(from.body) === joinParts(to.body);
    if (isSame) return this.write(start, "~");
    // An affix of one character is repeated, as in "$3 – $5". A longer one is shared.
    const width = [...textOf(from.affixes)].length - 1;
    const shares = hasSameAffixes && width > 1;
    const ends = [from, to].map(({ affixes, body }, index) =>
      withSource(shares ? body : surround(affixes, body), index ? "endRange" : "startRange"),
    );
    let pattern = numberData(this.#locale, this.#options.numberingSystem, "miscPatterns").range;
    if ((!shares && width > 0) || from.body.at(-1)?.type === "exponentInteger")
      pattern = pattern.replace(/\{0\}(?!\s)/, "$& ").replace(/(?<!\s)\{1\}/, " $&");
    const range = fillParts(pattern, ends).filter((part) => part.value);
    const [first, last] = [from, to].map(({ shown, exponent }) => this.category(shown, exponent));
    const category = rangeCategory(this.#locale, first, last);
    return this.#withWords(shares ? surround(from.affixes, range) : range, category);
  }
}
