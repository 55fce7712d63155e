// `Intl.Collator`, on the host's ICU4X.

import { afterEachCell } from "../modules/lazy.js";
import { callForText } from "../services.js";
import { chooseLocale, hasData } from "./negotiation.js";
import { Options, unsupported } from "./options.js";
import { canonicalList } from "./tags.js";

const MOST_KEYS = 250_000;

/** The locales that Node has a collator for. Any other gets that of the default locale. */
const LOCALES = new Set(
  `af am ar as az be bg blo bn bo br bs bs-Cyrl ca ceb chr cs cy da de de-AT dsb dz ee el en en-US eo
  es et fa fa-AF ff ff-Adlm fi fil fo fr fr-CA fy ga gl gu ha haw he hi hr hsb hu hy id ig is it ja ka
  kk kl km kn ko kok ku ky lb lij lkt ln lo lt lv mk ml mn mr ms mt my nb ne nl nn no nso om or pa pl
  ps pt ro ru sa se si sk sl smn sq sr st sv sw ta te th tk tn to tr ug uk ur uz vi wae wo xh yi yo
  zh zu ar-SA he-IL id-ID nb-NO`.split(/\s+/),
);

/** @type {Record<string, string[] | undefined>} Each language's orders beside its usual one. */
export const COLLATIONS = {
  ar: ["compat"],
  bn: ["trad"],
  de: ["phonebk"],
  es: ["trad"],
  fi: ["trad"],
  ja: ["unihan"],
  kn: ["trad"],
  ko: ["searchjl", "unihan"],
  ln: ["phonetic"],
  si: ["dict"],
  sv: ["trad"],
  vi: ["trad"],
  zh: ["pinyin", "stroke", "unihan", "zhuyin"],
};

/** ICU4X has no collations for searching. They differ from those for sorting in these scripts. */
const SEARCHED_OTHERWISE = /[\u0590-\u06FF\u0E00-\u0EFF\u1100-\u11FF\uAC00-\uD7FF]/;

const SEARCHED_AS_SORTED = new Set("da es fi fo gl is kl nb nn no se smn sv tr".split(" "));

/** @param {string} name Gives the locale whose sorting has the order of this one's searching. */
function searchLocale(name) {
  if (/^(az|bs|ca|hr|sk|sr-Latn|sr-ME)\b/.test(name))
    throw unsupported(`Intl.Collator with usage: "search" in ${name}`);
  return name.startsWith("de") ? "de-u-co-phonebk" : SEARCHED_AS_SORTED.has(name) ? name : "und";
}

/** @type {Map<string, Map<string, string>>} For each collation, the keys of the texts compared. */
const sortKeys = new Map();
afterEachCell(() => sortKeys.clear());

/** @param {string} collation @param {string} text */
function sortKey(collation, text) {
  let keys = sortKeys.get(collation);
  if (keys === undefined || keys.size > MOST_KEYS) sortKeys.set(collation, (keys = new Map()));
  let key = keys.get(text);
  if (key === undefined) keys.set(text, (key = callForText("sort_key", collation, text)));
  return key;
}

/** @param {string} name */
const hasCollator = (name) => LOCALES.has(name) || (/^(pa|sr|zh)-/.test(name) && hasData(name));

/** @param {string} name Of a locale. */
export const collationsOf = (name) =>
  ["emoji", "eor", ...(COLLATIONS[name.split("-")[0]] ?? [])].toSorted();

export class Collator {
  static isAvailable = hasCollator;
  #resolved;
  #request;

  /** @param {unknown} locales @param {unknown} given */
  constructor(locales, given) {
    const requested = canonicalList(locales);
    const options = Options.coerced("Collator", given);
    const usage = options.choice("usage", "sort search", "sort");
    options.matcher();
    /** @type {Record<string, import("./negotiation.js").Keyword>} */
    const keywords = {
      co: {
        option: options.keyword("collation"),
        isValid: (value, name) => usage === "sort" && collationsOf(name).includes(value),
      },
      kn: { option: options.flag("numeric")?.toString(), isValid: (v) => /^(true|false)$/.test(v) },
      kf: {
        option: options.choice("caseFirst", "upper lower false"),
        isValid: (value) => /^(upper|lower|false)$/.test(value),
      },
    };
    const { tag, name, values } = chooseLocale(requested, keywords, hasCollator);
    if (values.co === "searchjl") throw unsupported('The collation "searchjl"');
    const locale = usage === "search" ? searchLocale(name) : name;
    const isUpperFirst = usage === "sort" && (name === "da" || name === "mt");
    this.#resolved = {
      locale: tag,
      usage,
      sensitivity: options.choice("sensitivity", "base accent case variant", "variant"),
      ignorePunctuation: options.flag("ignorePunctuation") ?? locale === "th",
      collation: values.co ?? "default",
      numeric: values.kn === "true",
      caseFirst: values.kf ?? (isUpperFirst ? "upper" : "false"),
    };
    this.#request = JSON.stringify({
      __proto__: null,
      ...this.#resolved,
      locale,
      collation: values.co,
    });
  }

  /** @param {unknown} left @param {unknown} right */
  compare(left, right) {
    const first = `${left}`;
    const second = `${right}`;
    if (this.#resolved.usage === "search" && SEARCHED_OTHERWISE.test(first + second))
      throw unsupported(
        'Intl.Collator with usage: "search" for Arabic, Hebrew, Korean, Lao or Thai',
      );
    const a = sortKey(this.#request, first);
    const b = sortKey(this.#request, second);
    return a < b ? -1 : a > b ? 1 : 0;
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }
}
