// `Intl.RelativeTimeFormat`.

import { localeData } from "./cldr.js";
import { decimalOf, round } from "./decimal.js";
import { chooseLocale } from "./negotiation.js";
import { numberingKeyword, numberingSystemOf, pluralForm } from "./number_data.js";
import { NumberWriter } from "./number_writer.js";
import { Options, fillParts, joinParts, literal, mergeLiterals } from "./options.js";
import { canonicalList } from "./tags.js";

const UNIT = /^(second|minute|hour|day|week|month|quarter|year)s?$/;
const NUMBERS = {
  style: "decimal",
  notation: "standard",
  useGrouping: "auto",
  minimumIntegerDigits: 1,
  maximumFractionDigits: 3,
  roundingMode: "halfEven",
};

export class RelativeTimeFormat {
  #resolved;
  #data;
  #writer;

  /** @param {unknown} locales @param {unknown} given */
  constructor(locales, given) {
    const requested = canonicalList(locales);
    const options = Options.coerced("RelativeTimeFormat", given);
    options.matcher();
    const locale = chooseLocale(requested, {
      nu: numberingKeyword(options.keyword("numberingSystem")),
    });
    const numberingSystem = numberingSystemOf(locale);
    this.#resolved = {
      locale: locale.tag,
      style: options.choice("style", "long short narrow", "long"),
      numeric: options.choice("numeric", "always auto", "always"),
      numberingSystem,
    };
    this.#data = locale.data;
    this.#writer = new NumberWriter(locale.data, { ...NUMBERS, numberingSystem });
  }

  /** @param {unknown} value @param {unknown} unit */
  format(value, unit) {
    return joinParts(this.formatToParts(value, unit));
  }

  /** @param {any} given @param {unknown} givenUnit */
  formatToParts(given, givenUnit) {
    const [value, name] = [+given, `${givenUnit}`];
    const method = "Intl.RelativeTimeFormat.prototype.format";
    if (!Number.isFinite(value))
      throw new RangeError(`Value need to be finite number for ${method}()`);
    const unit = UNIT.exec(name)?.[1];
    if (!unit) throw new RangeError(`Invalid unit argument for ${method}() '${name}'`);
    const { style, numeric } = this.#resolved;
    const forms = localeData(
      "dateFields",
      this.#data,
      style === "long" ? unit : `${unit}-${style}`,
    );

    // A word such as "today" stands for anything within half a hundredth of it, on either side.
    const near = (Math.sign(value) * Math.trunc(Math.abs(value) * 100 + 0.5)) / 100;
    const word = numeric === "auto" && Math.abs(near) <= 2 && forms[`relative-type-${near}`];
    if (word) return [literal(word)];

    const amount = decimalOf(Math.abs(value));
    const patterns = forms[`relativeTime-type-${decimalOf(value).negative ? "past" : "future"}`];
    const category = this.#writer.category(round(amount, NUMBERS));
    const number = this.#writer.write(amount).map((part) => ({ ...part, unit }));
    return mergeLiterals(
      fillParts(pluralForm(patterns, "relativeTimePattern", category), [number]),
    );
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }
}
