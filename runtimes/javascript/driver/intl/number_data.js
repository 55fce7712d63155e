// A locale's digits, symbols and patterns for numbers, and its words for currencies and units.

import { cached, localeData, supplementalMember } from "./cldr.js";
import { fill } from "./options.js";

/** @typedef {Record<string, string>} Table */

/** The units that the specification allows, alone or as in "meter-per-second". */
export const UNITS = `acre bit byte celsius centimeter day degree fahrenheit fluid-ounce foot gallon
  gigabit gigabyte gram hectare hour inch kilobit kilobyte kilogram kilometer liter megabit megabyte
  meter microsecond mile mile-scandinavian milliliter millimeter millisecond minute month nanosecond
  ounce percent petabyte pound second stone terabit terabyte week yard year`.split(/\s+/);

const ARABIC = { decimal: "٫", group: "٬", approximatelySign: "~", infinity: "∞", nan: "NaN" };

/**
 * What Arabic digits bring into a locale that has no data for them. It is in CLDR's root, but not in
 * the JSON packages.
 * @type {Record<string, Table | undefined>}
 */
const ROOT_DATA = {
  "symbols arab": {
    ...ARABIC,
    percentSign: "٪\u061C",
    plusSign: "\u061C+",
    minusSign: "\u061C-",
    exponential: "اس",
  },
  "symbols arabext": {
    ...ARABIC,
    percentSign: "٪",
    plusSign: "\u200E+\u200E",
    minusSign: "\u200E-\u200E",
    exponential: "×۱۰^",
  },
  "percentFormats arab": { standard: "#,##0%" },
  "currencyFormats arab": { standard: "#,##0.00\u00A0¤", accounting: "#,##0.00\u00A0¤" },
};

/** @param {string} system @returns {string[] | undefined} Nothing if it has no ten digits. */
export function digitsOf(system) {
  return cached(`digits ${system}`, () => {
    const digits = supplementalMember("numberingSystems", system)?.["_digits"];
    return digits && [...digits];
  });
}

/** @param {string | undefined} option @returns {import("./negotiation.js").Keyword} */
export const numberingKeyword = (option) => ({
  option,
  isValid: (system) => system !== "version" && digitsOf(system) !== undefined,
});

/** @param {import("./negotiation.js").Chosen} locale @returns {string} */
export const numberingSystemOf = ({ values, data }) =>
  values.nu ?? localeData("numbers", data, "defaultNumberingSystem");

/** @param {string} system @returns {(text: string) => string} It turns ASCII digits into these. */
export function digitWriter(system) {
  const digits = system === "latn" ? undefined : digitsOf(system);
  return digits ? (text) => text.replace(/\d/g, (digit) => digits[+digit]) : (text) => text;
}

/** @param {string} locale @param {string} system @param {string} kind Such as "symbols". */
export function numberData(locale, system, kind) {
  const dataFor = (/** @type {string} */ one) =>
    localeData("numbers", locale, `${kind}-numberSystem-${one}`);
  return dataFor(system) ?? { ...dataFor("latn"), ...ROOT_DATA[`${kind} ${system}`] };
}

/** @param {string} code */
export function currencyDigits(code) {
  return cached(`decimals ${code}`, () =>
    Number(supplementalMember("currencyData", "fractions")[code]?.["_digits"] ?? 2),
  );
}

/** @param {string} locale @param {string} code @returns {Table} */
export function currencyData(locale, code) {
  const data = localeData("currencies", locale, code) ?? {};
  // The euro's pattern in European English brings the separators of en-150.
  return data.pattern && locale.startsWith("en-") ? { decimal: ".", group: ",", ...data } : data;
}

/** @param {string} locale ICU writes every currency with what the region's own has for itself. */
export function homeCurrencyLayout(locale) {
  const region = /-([A-Z]{2})$/.exec(locale)?.[1];
  const used =
    region && cached(`currencies ${region}`, () => supplementalMember("currencyData", region));
  /** @type {[string, Table][]} */
  const periods = (used ?? []).flatMap(Object.entries);
  const current = periods.find(([, period]) => !period["_to"] && !period["_tender"]);
  const { pattern, decimal, group } = current
    ? currencyData(locale, current[0])
    : /** @type {Table} */ ({});
  return /** @type {Table} */ ({ pattern, decimal, group });
}

/** @param {Table} table @param {string} prefix @param {string} category */
export const pluralForm = (table, prefix, category) =>
  table[`${prefix}-count-${category}`] ?? table[`${prefix}-count-other`];

/**
 * @param {string} locale @param {string} unit @param {string} width
 * @returns {(category: string) => string} The pattern for a plural form, such as "{0} hours".
 */
export function unitPatterns(locale, unit, width) {
  /** @type {Record<string, Table>} CLDR's keys have the kind first, as in "duration-hour". */
  const units = cached(`units ${locale} ${width}`, () => {
    const entries = Object.entries(localeData("units", locale, width));
    return Object.fromEntries(
      entries.map(([key, forms]) => [key.slice(key.indexOf("-") + 1), forms]),
    );
  });
  const whole = units[unit];
  if (whole) return (category) => pluralForm(whole, "unitPattern", category);
  const [above, below] = unit.split("-per-").map((name) => units[name]);
  const single = pluralForm(below, "unitPattern", "one").replace("{0}", "").trim();
  const per = below.perUnitPattern ?? fill(units.per.compoundUnitPattern, "{0}", single);
  return (category) => fill(per, pluralForm(above, "unitPattern", category));
}
