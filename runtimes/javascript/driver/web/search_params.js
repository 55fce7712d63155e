// `URLSearchParams`.

import { codedError, expectArguments, expectFunction } from "../errors/codes.js";
import { custom, inspect } from "../inspect/inspect.js";
import { percentDecode } from "../node/querystring.js";
import { defineHidden, enumerableKeys, tagClasses } from "../properties.js";

/** @param {string} text */
function formEncode(text) {
  return encodeURIComponent(text)
    .replace(/[!'()~]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`)
    .replaceAll("%20", "+");
}

/** @param {unknown} value */
export function textOf(value) {
  if (typeof value === "symbol") throw new TypeError("Cannot convert a Symbol value to a string");
  return `${value}`.toWellFormed();
}

/** @param {string} type */
export const invalidThis = (type) =>
  codedError(TypeError, "ERR_INVALID_THIS", `Value of "this" must be of type ${type}`);

/** @param {object[]} holders As the web's standards have it, their methods and accessors are listed. */
export function listMembers(...holders) {
  for (const holder of holders) {
    for (const key of Object.getOwnPropertyNames(holder)) {
      if (!["constructor", "length", "name", "prototype"].includes(key))
        Object.defineProperty(holder, key, { enumerable: true });
    }
  }
}

/** @param {any} init @returns {string[][]} */
function pairsOf(init) {
  if (Object(init) !== init) return parseQuery(textOf(init ?? ""));
  const iterate = init[Symbol.iterator] ?? undefined;
  if (iterate === undefined)
    return [...new Map(enumerableKeys(init).map((key) => [textOf(key), textOf(init[key])]))];
  if (typeof iterate !== "function")
    throw codedError(TypeError, "ERR_ARG_NOT_ITERABLE", "Query pairs must be iterable");
  return Array.from(init, (/** @type {any} */ pair) => {
    const isList = Object(pair) === pair && typeof pair[Symbol.iterator] === "function";
    const parts = isList ? Array.from(pair, textOf) : [];
    if (parts.length === 2) return parts;
    const message = "Each query pair must be an iterable [name, value] tuple";
    throw codedError(TypeError, "ERR_INVALID_TUPLE", message);
  });
}

/** @param {string} query @returns {string[][]} */
function parseQuery(query) {
  const pairs = query.replace(/^\?/, "").replaceAll("+", " ").split("&").filter(Boolean);
  return pairs.map((pair) => {
    const [name, ...value] = pair.split("=");
    return [percentDecode(name), percentDecode(value.join("="))];
  });
}

class PairIterator {
  #pairs;
  #pick;
  #at = 0;

  /** @param {() => string[][]} pairs As they are at each step. @param {(pair: string[]) => any} pick */
  constructor(pairs, pick) {
    this.#pairs = pairs;
    this.#pick = pick;
  }

  /** @returns {IteratorResult<any>} */
  next() {
    if (Object(this) !== this || !(#pairs in this)) throw invalidThis("URLSearchParamsIterator");
    const pair = this.#pairs()[this.#at];
    if (!pair) return { value: undefined, done: true };
    this.#at++;
    return { value: this.#pick(pair), done: false };
  }

  /** @param {number} depth @param {object} options */
  [custom](depth, options) {
    if (depth < 0) return "[Object]";
    const left = this.#pairs().slice(this.#at).map(this.#pick);
    const items = left.map((item) => inspect(item, options));
    const gap = inspect(left, options).includes("\n") ? "\n  " : " ";
    return `URLSearchParams Iterator {${gap}${items.join(`,${gap}`)} }`;
  }
}

Object.setPrototypeOf(PairIterator.prototype, Iterator.prototype);
Object.defineProperty(PairIterator.prototype, Symbol.toStringTag, {
  value: "URLSearchParams Iterator",
  configurable: true,
});

/** Ties the parameters to a URL: `[LINK](query, onChange)`. */
export const LINK = Symbol("link");

export class URLSearchParams {
  /** @type {string[][]} */
  #pairs;
  /** @type {((query: string) => void) | undefined} */
  #onChange;

  /** @param {any} [init] */
  constructor(init = "") {
    this.#pairs = pairsOf(init);
  }

  /** @param {any} self @param {number} [given] How many arguments. @param {string[]} needed */
  static #check(self, given = 0, ...needed) {
    if (Object(self) !== self || !(#pairs in self)) throw invalidThis("URLSearchParams");
    expectArguments(given, ...needed);
  }

  /** @param {string} query @param {(query: string) => void} onChange */
  [LINK](query, onChange) {
    this.#pairs = parseQuery(query);
    this.#onChange = onChange;
  }

  /** @param {string[][]} pairs */
  #replace(pairs) {
    this.#pairs = pairs;
    this.#onChange?.(this.toString());
  }

  get size() {
    URLSearchParams.#check(this);
    return this.#pairs.length;
  }

  /** @param {unknown} name @param {unknown} value */
  append(name, value) {
    URLSearchParams.#check(this, arguments.length, "name", "value");
    this.#pairs.push([textOf(name), textOf(value)]);
    this.#replace(this.#pairs);
  }

  /** @param {unknown} name @param {unknown} [value] */
  delete(name, value) {
    URLSearchParams.#check(this, arguments.length, "name");
    const [wanted, only] = [textOf(name), value === undefined ? value : textOf(value)];
    this.#replace(
      this.#pairs.filter(([key, held]) => key !== wanted || (only !== undefined && held !== only)),
    );
  }

  /** @param {unknown} name */
  get(name) {
    URLSearchParams.#check(this, arguments.length, "name");
    return this.getAll(name)[0] ?? null;
  }

  /** @param {unknown} name */
  getAll(name) {
    URLSearchParams.#check(this, arguments.length, "name");
    const wanted = textOf(name);
    return this.#pairs.filter(([key]) => key === wanted).map(([, value]) => value);
  }

  /** @param {unknown} name @param {unknown} [value] */
  has(name, value) {
    URLSearchParams.#check(this, arguments.length, "name");
    return this.getAll(name).some((held) => value === undefined || held === textOf(value));
  }

  /** @param {unknown} name @param {unknown} value */
  set(name, value) {
    URLSearchParams.#check(this, arguments.length, "name", "value");
    const pair = [textOf(name), textOf(value)];
    const first = this.#pairs.findIndex(([key]) => key === pair[0]);
    const others = this.#pairs.filter(([key]) => key !== pair[0]);
    this.#replace(others.toSpliced(first < 0 ? others.length : first, 0, pair));
  }

  sort() {
    URLSearchParams.#check(this);
    this.#replace(this.#pairs.toSorted(([a], [b]) => Number(a > b) - Number(a < b)));
  }

  /** @param {Function} callback @param {unknown} [receiver] */
  forEach(callback, receiver) {
    URLSearchParams.#check(this);
    expectFunction(callback, "callback");
    for (const [name, value] of /** @type {any} */ (this.entries()))
      callback.call(receiver, value, name, this);
  }

  entries() {
    URLSearchParams.#check(this);
    return new PairIterator(
      () => this.#pairs,
      (pair) => [...pair],
    );
  }

  keys() {
    URLSearchParams.#check(this);
    return new PairIterator(
      () => this.#pairs,
      ([name]) => name,
    );
  }

  values() {
    URLSearchParams.#check(this);
    return new PairIterator(
      () => this.#pairs,
      ([, value]) => value,
    );
  }

  toString() {
    URLSearchParams.#check(this);
    return this.#pairs.map((pair) => pair.map(formEncode).join("=")).join("&");
  }

  /** @param {number} depth @param {{ breakLength: number }} options */
  [custom](depth, options) {
    URLSearchParams.#check(this);
    if (depth < 0) return "[Object]";
    const entries = this.#pairs.map((pair) =>
      pair.map((text) => inspect(text, options)).join(" => "),
    );
    const line = entries.join(", ");
    if (line.length > options.breakLength) return `URLSearchParams {\n  ${entries.join(",\n  ")} }`;
    return line ? `URLSearchParams { ${line} }` : "URLSearchParams {}";
  }
}

tagClasses([URLSearchParams]);
listMembers(URLSearchParams.prototype, PairIterator.prototype);
defineHidden(URLSearchParams.prototype, { [Symbol.iterator]: URLSearchParams.prototype.entries });
