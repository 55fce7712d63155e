// Reads Unicode's locale data, CLDR, in the release that Node 20 has. Setup keeps two files for each
// topic, such as `numbers`. `TOPIC.index` has a line for each locale: its name, and a start and a
// length in `TOPIC.data`. The bytes there are the members of a JSON object, deflated.

import { host } from "../host.js";
import { afterEachCell, readLibraryFile } from "../modules/lazy.js";
import { callForText } from "../services.js";

const LIBRARY = "/usr/local/lib";
const INFLATING = { format: "raw", limit: 1 << 24 };
/** A loop over all locales must not keep them all. */
const MOST_KEPT = 200;

/** @type {Map<string, any>} It would otherwise stay in every checkpoint. */
const kept = new Map();
afterEachCell(() => kept.clear());

/**
 * Does some work once in a cell.
 * @template T
 * @param {string} key @param {() => T} work @returns {T}
 */
export function cached(key, work) {
  if (kept.has(key)) return kept.get(key);
  const value = work();
  if (kept.size >= MOST_KEPT) kept.clear();
  kept.set(key, value);
  return value;
}

/** @param {string} file */
const textOf = (file) => cached(file, () => readLibraryFile(`${LIBRARY}/${file}`));

/** @param {string} name Of a file of the package cldr-core, such as `supplemental/plurals`. */
export const coreText = (name) => textOf(`node_modules/cldr-core/${name}.json`);

/** @param {string} name @returns {any} */
export const supplemental = (name) =>
  cached(name, () => JSON.parse(coreText(`supplemental/${name}`)).supplemental);

/**
 * One member of a large file, found without parsing the rest.
 * @param {string} text JSON, indented. @param {string} key Its first use counts.
 * @returns {any}
 */
export function memberOf(text, key) {
  const at = text.indexOf(` "${key}": `);
  if (at < 0) return undefined;
  const start = at + key.length + 5;
  if (text[start] === '"') return text.slice(start + 1, text.indexOf('"', start + 1));
  const indent = text.slice(text.lastIndexOf("\n", at), at + 1);
  const closing = indent + (text[start] === "{" ? "}" : "]");
  return JSON.parse(text.slice(start, text.indexOf(closing, start) + closing.length));
}

/** @param {string} name @param {string} key @returns {any} */
export const supplementalMember = (name, key) => memberOf(coreText(`supplemental/${name}`), key);

/** @param {string} name @returns {any} The values of a tag's keywords, by extension and key. */
export const keywordValues = (name) =>
  cached(`bcp47 ${name}`, () => JSON.parse(textOf(`node_modules/cldr-bcp47/bcp47/${name}.json`)))
    .keyword;

/** Each locale that has data, at the start of a line and before a space. */
export const localeIndex = () => textOf("cldr/numbers.index");

/** @param {string} topic @param {string} locale One that is in the index. */
export function localeText(topic, locale) {
  return cached(`${topic} ${locale} text`, () => {
    const index = textOf(`cldr/${topic}.index`);
    const at = index.indexOf(`\n${locale} `);
    if (at < 0) return "{}";
    const [, start, length] = index.slice(at + 1, at + 60).split(/\s/);
    const fd = host.borrow(`${LIBRARY}/cldr/${topic}.data`, 0);
    const bytes = host.read(fd, Number(length), Number(start));
    host.close(fd);
    return `{\n${callForText("decompress", INFLATING, bytes)}}`;
  });
}

/** @param {string} topic @param {string} locale @param {string} key @returns {any} */
export const localeData = (topic, locale, key) =>
  cached(`${topic} ${locale} ${key}`, () => memberOf(localeText(topic, locale), key));

/**
 * The first of the locale and its shorter forms that a table has.
 * @param {string} name Of a supplemental file. @param {string} locale
 */
export function forLanguage(name, locale) {
  const [language] = locale.split("-");
  return cached(
    `${name} ${locale}`,
    () => supplementalMember(name, locale) ?? supplementalMember(name, language),
  );
}
