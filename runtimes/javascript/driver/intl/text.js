// `Intl.Collator` and `Intl.ListFormat`.

import { callForText } from "../services.js";
import { Options, ask, chooseLocale, unsupported } from "./options.js";

const MOST_KEYS = 250_000;

/** @type {Map<string, Map<string, string>>} For each collation, the keys of the texts compared. */
const sortKeys = new Map();

/** @param {string} collation @param {string} text */
function sortKey(collation, text) {
  let keys = sortKeys.get(collation);
  if (keys === undefined || keys.size > MOST_KEYS) sortKeys.set(collation, (keys = new Map()));
  let key = keys.get(text);
  if (key === undefined) keys.set(text, (key = callForText("sort_key", collation, text)));
  return key;
}

/** They would otherwise stay in every checkpoint. */
export function forgetSortKeys() {
  sortKeys.clear();
}

export class Collator {
  #resolved;
  #compare;

  /** @param {unknown} [locales] @param {unknown} [given] */
  constructor(locales, given) {
    const { tag } = chooseLocale(locales, ["co", "kf", "kn"]);
    const options = new Options("Collator", given);
    const asked = {
      locale: tag,
      usage: options.choice("usage", "sort !search", "sort"),
      sensitivity: options.choice("sensitivity", "base accent case variant", "variant"),
      ignorePunctuation: options.flag("ignorePunctuation"),
      collation: options.text("collation"),
      numeric: options.flag("numeric"),
      caseFirst: options.choice("caseFirst", "upper lower false"),
    };
    const request = JSON.stringify(asked);
    ask(() => callForText("sort_key", request, ""));
    /** @param {unknown} left @param {unknown} right */
    this.#compare = (left, right) => {
      const a = sortKey(request, `${left}`);
      const b = sortKey(request, `${right}`);
      return a < b ? -1 : a > b ? 1 : 0;
    };
    this.#resolved = {
      ...asked,
      ignorePunctuation: asked.ignorePunctuation ?? false,
      collation: asked.collation ?? /-co-(\w+)/.exec(tag)?.[1] ?? "default",
      numeric: asked.numeric ?? /-kn(?!-false)/.test(tag),
      caseFirst: asked.caseFirst ?? /-kf-(\w+)/.exec(tag)?.[1] ?? "false",
    };
  }

  get compare() {
    return this.#compare;
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }
}

export class ListFormat {
  #resolved;

  /** @param {unknown} [locales] @param {unknown} [given] */
  constructor(locales, given) {
    const options = new Options("ListFormat", given);
    this.#resolved = {
      locale: chooseLocale(locales).tag,
      type: options.choice("type", "conjunction disjunction unit", "conjunction"),
      style: options.choice("style", "long short narrow", "long"),
    };
  }

  /** @param {Iterable<unknown>} [list] */
  format(list = []) {
    const items = [...list].map((item) => {
      if (typeof item === "string") return item.toWellFormed();
      throw new TypeError(`Iterable yielded ${item} which is not a string`);
    });
    return ask(() => callForText("format_list", this.#resolved, JSON.stringify(items)));
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }
}

/** @param {string} text @param {unknown} locales @param {boolean} upper */
export function changeCase(text, locales, upper) {
  const [language] = chooseLocale(locales).tag.split("-");
  if (language === "lt" || (language === "el" && upper)) {
    throw unsupported(`toLocale${upper ? "Upper" : "Lower"}Case for "${language}"`);
  }
  if (language !== "tr" && language !== "az")
    return upper ? text.toUpperCase() : text.toLowerCase();
  if (upper) return text.replaceAll("i", "İ").toUpperCase();
  return text
    .replace(/İ|I\u0307/g, "i")
    .replaceAll("I", "ı")
    .toLowerCase();
}
