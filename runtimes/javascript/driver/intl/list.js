// `Intl.ListFormat`.

import { localeData, localeText } from "./cldr.js";
import { chooseLocale } from "./negotiation.js";
import { Options, joinParts, literal, mergeLiterals } from "./options.js";
import { canonicalList } from "./tags.js";

/** @type {Record<string, string>} */
const TYPES = { conjunction: "standard", disjunction: "or", unit: "unit" };

/** @type {[string, string, RegExp, string][]} A language, a word, what may follow it, and its form then. */
const CHANGING_WORDS = [
  ["es", " y ", /^(i|hi(?![ae]))/i, " e "],
  ["es", " o ", /^(o|ho|8|11( |$))/i, " u "],
  ["he", " ו", /^\P{Script=Hebrew}/u, " ו-"],
];

export class ListFormat {
  #resolved;
  #patterns;

  /** @param {unknown} locales @param {unknown} given */
  constructor(locales, given) {
    const requested = canonicalList(locales);
    const options = new Options("ListFormat", given);
    options.matcher();
    const { tag, data } = chooseLocale(requested);
    const type = options.choice("type", "conjunction disjunction unit", "conjunction");
    const style = options.choice("style", "long short narrow", "long");
    this.#resolved = { locale: tag, type, style };
    const key = `listPattern-type-${TYPES[type]}${style === "long" ? "" : `-${style}`}`;
    // A locale without patterns of its own gets the default locale's.
    const isBare = localeText("listPatterns", data) === localeText("listPatterns", "und");
    this.#patterns = localeData("listPatterns", isBare ? "en" : data, key);
  }

  /** @param {Iterable<unknown>} [list] */
  format(list) {
    return joinParts(this.formatToParts(list));
  }

  /** @param {Iterable<unknown>} list */
  formatToParts(list = []) {
    const items = [];
    for (const item of list) {
      if (typeof item !== "string")
        throw new TypeError(`Iterable yielded ${String(item)} which is not a string`);
      items.push(item);
    }
    const [language] = this.#resolved.locale.split("-");
    const parts = items.slice(0, 1).map((value) => ({ type: "element", value }));
    for (let index = 1; index < items.length; index++) {
      const [value, isLast] = [items[index], index === items.length - 1];
      const place = index === 1 ? (isLast ? "2" : "start") : isLast ? "end" : "middle";
      const [before, between, after] = this.#patterns[place].split(/\{\d\}/);
      const changed = CHANGING_WORDS.find(
        ([owner, word, next]) =>
          isLast && owner === language && word === between && next.test(value),
      );
      if (before) parts.unshift(literal(before));
      parts.push(literal(changed?.[3] ?? between), { type: "element", value }, literal(after));
    }
    return mergeLiterals(parts.filter(({ value }) => value));
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }
}
