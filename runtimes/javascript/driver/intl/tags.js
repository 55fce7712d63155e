// Language tags, such as `de-AT-u-nu-latn`: their grammar and their canonical form.

import { NO_HEADER, callForHeader } from "../services.js";
import { keywordValues, localeIndex, supplementalMember } from "./cldr.js";
import { innerOf } from "./intl.js";

/**
 * @typedef {object} Tag
 * @property {string} language
 * @property {string} [script]
 * @property {string} [region]
 * @property {string[]} variants
 * @property {string[]} attributes Those of the extension `u`.
 * @property {Map<string, string>} keywords Likewise. A value of "true" is empty.
 * @property {string[]} extensions The others, each with its letter.
 * @property {string} privateUse
 */

export const LANGUAGE = "[a-z]{2,3}|[a-z]{5,8}";
export const SCRIPT = "[a-z]{4}";
export const REGION = "[a-z]{2}|\\d{3}";
export const TYPE = "[a-z\\d]{3,8}(?:-[a-z\\d]{3,8})*";
const BASE = `(${LANGUAGE})(?:-(${SCRIPT}))?(?:-(${REGION}))?((?:-(?:[a-z\\d]{5,8}|\\d[a-z\\d]{3}))*)`;
const TAG = new RegExp(
  `^${BASE}((?:-[a-wyz\\d](?:-[a-z\\d]{2,8})+)*)(-x(?:-[a-z\\d]{1,8})+)?$`,
  "i",
);
const UNICODE = new RegExp(`^u(?:-(${TYPE}))?((?:-[a-z\\d][a-z](?:-${TYPE})?)*)$`);
const TRANSFORM = new RegExp(`^t(?:-(${BASE}))?((?:-[a-z]\\d-${TYPE})*)$`);

/** @type {Record<string, string | undefined>} The file that has each key's old values. */
const FILE_OF_KEY = {
  ca: "calendar",
  ms: "measure",
  tz: "timezone",
  m0: "transform",
  ...Object.fromEntries(["kb", "kc", "kh", "kk", "kn", "ks"].map((key) => [key, "collation"])),
};

/** @param {string} grammar @param {string} text */
export const matches = (grammar, text) => new RegExp(`^(?:${grammar})$`, "i").test(text);

const invalid = () => new RangeError("Incorrect locale information provided");

/** @param {string[]} items */
const repeats = (items) => new Set(items).size < items.length;

/** @param {string} text As in "-ca-gregory-kn". */
const pairsOf = (text) =>
  Array.from(text.matchAll(/-(\w\w)((?:-\w{3,})*)/g), ([, key, value]) => [key, value.slice(1)]);

/** @param {string} text @returns {Tag} */
export function parseTag(text) {
  // The test comes first, since some letters outside ASCII have their lower case inside it.
  const match = TAG.test(text) && TAG.exec(text.toLowerCase());
  if (!match) throw invalid();
  const [, language, script, region, variants, rest, privateUse = ""] = match;
  const extensions = rest.split(/-(?=\w-)/).slice(1);
  const [, attributes, keywords] =
    UNICODE.exec(extensions.find((one) => one[0] === "u") ?? "u") ?? [];
  const tag = {
    language,
    script: script && script[0].toUpperCase() + script.slice(1),
    region: region?.toUpperCase(),
    variants: variants.split("-").slice(1),
    attributes: [...new Set(attributes?.split("-"))],
    keywords: new Map(),
    extensions: extensions.filter((extension) => extension[0] !== "u"),
    privateUse,
  };
  if (keywords === undefined || repeats(tag.variants) || repeats(extensions.map(([name]) => name)))
    throw invalid();
  for (const [key, value] of pairsOf(keywords)) {
    if (!tag.keywords.has(key)) tag.keywords.set(key, value);
  }
  return tag;
}

/** @param {Pick<Tag, "language" | "script" | "region" | "variants">} tag */
export const baseNameOf = ({ language, script, region, variants }) =>
  [language, script, region, ...variants].filter(Boolean).join("-");

/** @param {Tag} tag */
export function writeTag(tag) {
  const keywords = Array.from(tag.keywords, ([key, value]) => (value ? `${key}-${value}` : key));
  const unicode = ["u", ...tag.attributes.toSorted(), ...keywords.toSorted()].join("-");
  const extensions = unicode === "u" ? tag.extensions : [...tag.extensions, unicode];
  return [baseNameOf(tag), ...extensions.toSorted()].join("-") + tag.privateUse;
}

/** @param {string} key @param {string} value */
export function canonicalValue(key, value) {
  if (key === "rg" || key === "sd") {
    const replacement = supplementalMember("aliases", "subdivisionAlias")[value]?.["_replacement"];
    return replacement?.split(" ")[0].toLowerCase().replace(/^..$/, "$&zzzz") ?? value;
  }
  const file = FILE_OF_KEY[key];
  const values = file && keywordValues(file)[key === "m0" ? "t" : "u"][key];
  if (!values) return value;
  if (Object.hasOwn(values, value)) return values[value]["_preferred"] ?? value;
  const hasAlias = (/** @type {string} */ name) =>
    values[name]["_alias"]?.toLowerCase().split(" ").includes(value);
  return Object.keys(values).find(hasAlias) ?? value;
}

/** @param {Tag} tag */
function canonicalBaseName(tag) {
  const name = baseNameOf({ ...tag, variants: tag.variants.toSorted() });
  // ICU4X takes no language of five letters or more, and none of those has another name.
  if (tag.language.length > 3 || name === "en-US" || localeIndex().includes(`\n${name} `))
    return name;
  try {
    return callForHeader("describe_locale", NO_HEADER, name).tag;
  } catch (error) {
    throw Object(error).code ? invalid() : error;
  }
}

/** @param {string} extension */
function canonicalTransform(extension) {
  const match = TRANSFORM.exec(extension);
  if (!match) throw invalid();
  const language = match[1] ? [canonicalBaseName(parseTag(match[1])).toLowerCase()] : [];
  const fields = pairsOf(match[6]).map(([key, value]) => `${key}-${canonicalValue(key, value)}`);
  return ["t", ...language, ...fields.toSorted()].join("-");
}

/** @param {Tag} tag @returns {Tag} */
export function canonicalize(tag) {
  const { language, script, region, variants } = parseTag(canonicalBaseName(tag));
  const keywords = new Map();
  for (const [key, value] of tag.keywords)
    keywords.set(key, canonicalValue(key, value).replace(/^true$/, ""));
  // ICU writes this one variant as a keyword.
  if (variants.join() === "posix") keywords.set("va", variants.pop());
  const extensions = tag.extensions.map((one) => (one[0] === "t" ? canonicalTransform(one) : one));
  return { ...tag, language, script, region, variants, keywords, extensions };
}

/** @type {Map<string, string>} */
const canonicalTags = new Map();

/** @param {string} text */
export function canonicalTag(text) {
  const tag = canonicalTags.get(text) ?? writeTag(canonicalize(parseTag(text)));
  if (canonicalTags.size < 256) canonicalTags.set(text, tag);
  return tag;
}

/** @param {any} locales @returns {string[]} */
export function canonicalList(locales) {
  if (locales === undefined) return [];
  if (locales === null) throw new TypeError("Incorrect locale information provided");
  const list =
    typeof locales === "string" || innerOf(locales, "Locale") ? [locales] : Object(locales);
  const tags = new Set();
  for (let index = 0, length = Math.trunc(+list.length); index < length; index++) {
    if (!(index in list)) continue;
    const item = list[index];
    if (typeof item !== "string" && Object(item) !== item)
      throw new TypeError("Language ID should be string or object.");
    tags.add(canonicalTag(`${innerOf(item, "Locale") ?? item}`));
  }
  return [...tags];
}

/**
 * Adds the script and the region that are most likely.
 * @param {Tag} tag @returns {Tag}
 */
export function maximize(tag) {
  const { language, script, region } = tag;
  if (language !== "und" && script && region) return tag;
  for (const subtags of [[script, region], [script], [region], []]) {
    if (!subtags.every(Boolean)) continue;
    const likely = supplementalMember("likelySubtags", [language, ...subtags].join("-"))?.split(
      "-",
    );
    if (!likely) continue;
    return {
      ...tag,
      language: language === "und" ? likely[0] : language,
      script: script ?? likely[1],
      region: region ?? likely[2],
    };
  }
  return tag;
}
