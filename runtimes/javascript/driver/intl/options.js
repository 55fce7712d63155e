// What Intl's classes share: reading options, and putting formatted parts together.

import { TYPE, matches } from "./tags.js";

/** @typedef {{ type: string, value: string, source?: string, unit?: string }} Part */

/** @param {string} what */
export const unsupported = (what) => new RangeError(`${what} is not supported in this sandbox`);

/** Each method reads its property once, since a getter can tell. */
export class Options {
  /** @param {string} owner @param {any} given An object, or nothing. */
  constructor(owner, given = Object.create(null)) {
    if (Object(given) !== given) throw new TypeError("Incorrect options information provided");
    this.owner = `Intl.${owner}`;
    this.given = given;
  }

  /** The older classes also take a primitive value. @param {string} owner @param {unknown} given */
  static coerced(owner, given) {
    if (given === null) throw new TypeError(`Intl.${owner} called on null or undefined`);
    return new Options(owner, given === undefined ? given : Object(given));
  }

  /** Node chooses the same locale with either. */
  matcher() {
    const value = this.text("localeMatcher");
    if (value !== undefined && value !== "best fit") this.check("localeMatcher", value, "lookup");
  }

  /** @param {string} name @param {string} value @param {string} allowed With spaces between. */
  check(name, value, allowed) {
    if (allowed.split(" ").includes(value)) return value;
    throw new RangeError(`Value ${value} out of range for ${this.owner} options property ${name}`);
  }

  /** @param {string} name @param {string} allowed @param {string} [fallback] @returns {any} */
  choice(name, allowed, fallback) {
    const value = this.text(name);
    return value === undefined ? fallback : this.check(name, value, allowed);
  }

  /** @param {string} name Of an option whose value can stand in a tag, such as `calendar`. */
  keyword(name) {
    const value = this.text(name);
    if (value === undefined || matches(TYPE, value)) return value;
    throw new RangeError(`Invalid ${name} : ${value}`);
  }

  /** @param {string} name @param {number} min @param {number} max */
  integer(name, min, max) {
    return integerOf(name, this.given[name], min, max);
  }

  /** @param {string} name */
  flag(name) {
    const value = this.given[name];
    return value === undefined ? value : Boolean(value);
  }

  /** @param {string} name @returns {string | undefined} */
  text(name) {
    const value = this.given[name];
    return value === undefined ? value : `${value}`;
  }
}

/** @param {string} name @param {any} given @param {number} min @param {number} max */
export function integerOf(name, given, min, max) {
  if (given === undefined) return undefined;
  const value = +given;
  if (value >= min && value <= max) return Math.floor(value);
  throw new RangeError(`${name} value is out of range.`);
}

/** @param {object} options @returns {any} A copy without the properties that have no value. */
export const defined = (options) =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));

/** @param {Part[]} parts */
export function joinParts(parts) {
  let text = "";
  for (const { value } of parts) text += value;
  return text;
}

/** @param {string} value @returns {Part} */
export const literal = (value) => ({ type: "literal", value });

/** @param {Part[]} parts Gives copies, with neighbouring literals as one and none empty. */
export function mergeLiterals(parts) {
  /** @type {Part[]} */
  const merged = [];
  for (const part of parts) {
    const last = merged.at(-1);
    if (part.type !== "literal") merged.push({ ...part });
    else if (!part.value) continue;
    else if (last?.type !== "literal") merged.push({ ...part });
    else {
      last.value += part.value;
      if (last.source !== part.source) last.source = "shared";
    }
  }
  return merged;
}

/** @param {string} pattern Such as "{0} per {1}". @param {string[]} texts */
export const fill = (pattern, ...texts) => pattern.replace(/\{(\d)\}/g, (_, index) => texts[index]);

/**
 * As `fill`, for parts.
 * @param {string} pattern @param {Part[][]} values
 * @param {(text: string) => Part | Part[]} [partsOf] For the pattern's own text.
 */
export const fillParts = (pattern, values, partsOf = literal) =>
  pattern
    .split(/\{(\d)\}/)
    .flatMap((piece, index) => (index % 2 ? values[+piece] : partsOf(piece)));

/** @param {Part[]} parts @param {string} source */
export const withSource = (parts, source) => parts.map((part) => ({ source, ...part }));

/** @param {Part[]} parts Those of a range. Any without a source belongs to both ends. */
export const rangeParts = (parts) =>
  mergeLiterals(parts.map(({ type, value, source = "shared" }) => ({ type, value, source })));
