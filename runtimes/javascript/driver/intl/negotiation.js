// Chooses among the locales that a caller asks for, as Node does.

import { cached, coreText, localeIndex } from "./cldr.js";
import { Options } from "./options.js";
import { baseNameOf, canonicalList, canonicalValue, maximize, parseTag, writeTag } from "./tags.js";

/**
 * @typedef {object} Chosen
 * @property {string} tag What `resolvedOptions` gives.
 * @property {string} name The tag without its keywords.
 * @property {string} data The locale whose data serves it.
 * @property {Record<string, string | undefined>} values Of each keyword, from an option or the tag.
 */

/** @typedef {{ option?: string, isValid: (value: string, name: string) => boolean }} Keyword */

const DEFAULT_LOCALE = "en-US";

/** CLDR has too little data for these, so ICU leaves them out. */
const NOT_IN_NODE = new Set(
  `aa ab an ann apc arn bal bew bgn blt bqi bss byn cad cch cho cic co cop cu dv frr gez gn hnj ht io
  iu jbo kaa kaj kcg kek ken kpe la lld ltg lzz mdf mhn mic moh mus mww myv nr nv ny oka osa pap pi
  pis quc rhg rif sdh sgs sid skr sma smj sms ss ssy suz tig tpi trv trw ts und ve vo wa wal wbp
  az-Arab be-tarask bm-Nkoo el-polyton en-Dsrt en-Shaw ha-Arab ku-Arab mn-Mong mni-Mtei ms-Arab nb-SJ
  nb-NO sat-Deva zh-Latn`.split(/\s+/),
);

/** @param {string} language Gives the names of its locales that Node has. */
function localesOf(language) {
  const lists = cached(
    "locales",
    () => localeIndex() + coreText("defaultContent").replaceAll('"', "\n"),
  );
  const names = new Set(language === "no" ? ["no-NO"] : []);
  for (let at = -1; (at = lists.indexOf(`\n${language}`, at + 1)) >= 0;) {
    const [name] = lists.slice(at + 1, at + 20).split(/\s/);
    const [first, second] = name.split("-");
    if (first !== language || NOT_IN_NODE.has(`${first}-${second}`) || name.endsWith("valencia"))
      continue;
    // A region may stand without its script, as in zh-TW.
    names.add(name).add(name.replace(/-[A-Z][a-z]{3}-/, "-"));
  }
  return names;
}

/** @param {string} name Whether Node formats numbers and dates for exactly this locale. */
export function hasData(name) {
  const [language] = name.split("-");
  return (
    !NOT_IN_NODE.has(language) && cached(`locales ${language}`, () => localesOf(language)).has(name)
  );
}

/** @param {string} name One that has data, perhaps under another name. */
export function dataLocale(name) {
  const isListed = (/** @type {string} */ one) => localeIndex().includes(`\n${one} `);
  if (isListed(name)) return name;
  const tag = parseTag(name);
  const { language, region } = tag;
  const { script } = localeIndex().match(`\n${language}-[A-Z][a-z]{3} `) ? maximize(tag) : tag;
  const names = [`${language}-${script}-${region}`, `${language}-${script}`, language];
  return names.find(isListed) ?? "und";
}

/** @param {string} tag @param {(name: string) => boolean} isAvailable */
function bestAvailable(tag, isAvailable) {
  for (let name = baseNameOf(parseTag(tag)); name; name = name.replace(/-?\w+$/, "")) {
    if (isAvailable(name)) return name;
  }
  return undefined;
}

/** @param {unknown} locales @param {unknown} options @param {(name: string) => boolean} [isAvailable] */
export function supportedLocales(locales, options, isAvailable = hasData) {
  const requested = canonicalList(locales);
  Options.coerced("supportedLocalesOf", options).matcher();
  return requested.filter((tag) => bestAvailable(tag, isAvailable));
}

/**
 * @param {string[]} requested
 * @param {Record<string, Keyword>} [keywords] Those that mean something to the caller.
 * @param {(name: string) => boolean} [isAvailable]
 * @returns {Chosen}
 */
export function chooseLocale(requested, keywords = {}, isAvailable = hasData) {
  const { name, data, tag } = cached(`${isAvailable.name} ${requested}`, () => {
    const found = requested.find((one) => bestAvailable(one, isAvailable));
    const best = (found && bestAvailable(found, isAvailable)) ?? DEFAULT_LOCALE;
    return { name: best, data: dataLocale(best), tag: parseTag(found ?? best) };
  });
  const kept = new Map();
  /** @type {Chosen["values"]} */
  const values = Object.create(null);
  for (const [key, { option, isValid }] of Object.entries(keywords)) {
    const written = tag.keywords.get(key);
    const inTag = written === "" ? "true" : written;
    const given = option && canonicalValue(key, option.toLowerCase());
    values[key] = [given, inTag].find((value) => value !== undefined && isValid(value, name));
    if (inTag !== undefined && values[key] === inTag) kept.set(key, written);
  }
  const resolved = kept.size > 0 ? writeTag({ ...parseTag(name), keywords: kept }) : name;
  return { tag: resolved, name, data, values };
}
