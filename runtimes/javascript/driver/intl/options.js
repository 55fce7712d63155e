// What Intl's constructors share: reading locales and options, and refusing those not supported.

import { NO_HEADER, callForHeader } from "../services.js";

const DEFAULT_LOCALE = "en-US";

/** @typedef {{ tag: string, known: boolean, numberingSystem: string }} Locale */

/** @type {Map<string, Locale>} */
const described = new Map();

/**
 * Calls the host, whose refusals are all about a value that it was given.
 * @template T
 * @param {() => T} call
 */
export function ask(call) {
  try {
    return call();
  } catch (error) {
    throw Object(error).code ? new RangeError(Object(error).message) : error;
  }
}

/** @param {unknown} item Of a list of locales. */
function tagOf(item) {
  if (typeof item === "string" || Object(item) === item) return String(item);
  throw new TypeError("Language ID should be string or object.");
}

/** @param {any} locales @returns {Locale[]} */
export function parseLocales(locales) {
  if (locales === null) throw new TypeError("Incorrect locale information provided");
  return (typeof locales === "string" ? [locales] : Array.from(locales ?? [], tagOf)).map((tag) => {
    const locale =
      described.get(tag) ?? ask(() => callForHeader("describe_locale", NO_HEADER, tag));
    if (described.size < 256) described.set(tag, locale);
    return locale;
  });
}

/**
 * @param {unknown} locales
 * @param {string[]} [keys] The Unicode keywords that mean something to the caller. Others are dropped.
 * @returns {Locale}
 */
export function chooseLocale(locales, keys = []) {
  // "default" is a well-formed tag of no language, and is often written for the default locale.
  const given = locales === "default" ? [] : parseLocales(locales);
  const locale = given.find(({ known }) => known) ?? parseLocales(DEFAULT_LOCALE)[0];
  const [base] = locale.tag.split(/-[a-z]-/);
  if (base === locale.tag) return locale;
  const keywords = /-u(-\w\w+)+/.exec(locale.tag)?.[0].match(/-\w\w\b(-\w{3,})*/g) ?? [];
  const kept = keywords.filter((keyword) => keys.includes(keyword.slice(1, 3))).join("");
  return { ...locale, tag: kept ? `${base}-u${kept}` : base };
}

/** @param {string} what */
export const unsupported = (what) => new RangeError(`${what} is not supported in this sandbox`);

export class Options {
  /** @param {string} owner @param {any} given */
  constructor(owner, given) {
    if (given === null) throw new TypeError(`Intl.${owner} called on null or undefined`);
    this.owner = `Intl.${owner}`;
    this.given = given ?? {};
    if (this.text("localeMatcher") !== "best fit") this.choice("localeMatcher", "lookup");
  }

  /** @param {Locale} locale */
  numberingSystem(locale) {
    const system = this.text("numberingSystem") ?? locale.numberingSystem;
    if (/^[a-z\d]{3,8}(-[a-z\d]{3,8})*$/i.test(system)) return system;
    throw new RangeError(`Invalid numberingSystem : ${system}`);
  }

  /**
   * @param {string} name
   * @param {string} allowed The values, with spaces between. One that starts with `!` is valid in
   *   Node but not supported here.
   * @param {string} [fallback]
   * @returns {any}
   */
  choice(name, allowed, fallback) {
    if (this.given[name] === undefined) return fallback;
    const value = String(this.given[name]);
    const values = allowed.split(" ");
    if (values.includes(`!${value}`)) throw unsupported(`${this.owner} with ${name}: "${value}"`);
    if (values.includes(value)) return value;
    throw new RangeError(`Value ${value} out of range for ${this.owner} options property ${name}`);
  }

  /** @param {string} name @param {number} min @param {number} max */
  integer(name, min, max) {
    if (this.given[name] === undefined) return undefined;
    const value = +this.given[name];
    if (value >= min && value <= max) return Math.floor(value);
    throw new RangeError(`${name} value is out of range.`);
  }

  /** @param {string} name */
  flag(name) {
    return this.given[name] === undefined ? undefined : Boolean(this.given[name]);
  }

  /** @param {string} name */
  text(name) {
    return this.given[name] === undefined ? undefined : String(this.given[name]);
  }
}

/** @param {object} options Without the properties that have no value. @returns {any} */
export const defined = (options) => JSON.parse(JSON.stringify(options));

/** @param {string[][]} pairs A type and a text each. @returns {{ type: string, value: string }[]} */
export function partsOf(pairs) {
  return pairs.map(([type, value]) => ({ type, value }));
}

/** @param {{ value: string }[]} parts */
export const joinParts = (parts) => parts.map(({ value }) => value).join("");
