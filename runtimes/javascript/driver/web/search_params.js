// `URLSearchParams`.

import { codedError, expectArguments, expectFunction } from "../errors/codes.js";
import { custom, inspect } from "../inspect/inspect.js";
import { percentDecode } from "../node/querystring.js";
import { tagClasses } from "../properties.js";

/** @param {string} text */
function formEncode(text) {
  return encodeURIComponent(text)
    .replace(/[!'()~]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`)
    .replaceAll("%20", "+");
}

/** @param {unknown} value */
const textOf = (value) => `${value}`.toWellFormed();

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
    if (Object(init) !== init) {
      this.#pairs = parseQuery(textOf(init ?? ""));
      return;
    }
    this.#pairs = Array.from(
      init[Symbol.iterator] ? init : Object.entries(init),
      (/** @type {any} */ pair) => {
        const parts = Object(pair) === pair ? Array.from(pair, textOf) : [];
        if (parts.length === 2) return parts;
        throw codedError(
          TypeError,
          "ERR_INVALID_TUPLE",
          "Each query pair must be an iterable [name, value] tuple",
        );
      },
    );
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
    return this.#pairs.length;
  }

  /** @param {unknown} name @param {unknown} value */
  append(name, value) {
    expectArguments(arguments.length, "name", "value");
    this.#pairs.push([textOf(name), textOf(value)]);
    this.#replace(this.#pairs);
  }

  /** @param {unknown} name @param {unknown} [value] */
  delete(name, value) {
    expectArguments(arguments.length, "name");
    const [wanted, only] = [textOf(name), value === undefined ? value : textOf(value)];
    this.#replace(
      this.#pairs.filter(([key, held]) => key !== wanted || (only !== undefined && held !== only)),
    );
  }

  /** @param {unknown} name */
  get(name) {
    expectArguments(arguments.length, "name");
    return this.getAll(name)[0] ?? null;
  }

  /** @param {unknown} name */
  getAll(name) {
    expectArguments(arguments.length, "name");
    const wanted = textOf(name);
    return this.#pairs.filter(([key]) => key === wanted).map(([, value]) => value);
  }

  /** @param {unknown} name @param {unknown} [value] */
  has(name, value) {
    expectArguments(arguments.length, "name");
    return this.getAll(name).some((held) => value === undefined || held === textOf(value));
  }

  /** @param {unknown} name @param {unknown} value */
  set(name, value) {
    expectArguments(arguments.length, "name", "value");
    const pair = [textOf(name), textOf(value)];
    const first = this.#pairs.findIndex(([key]) => key === pair[0]);
    const others = this.#pairs.filter(([key]) => key !== pair[0]);
    this.#replace(others.toSpliced(first < 0 ? others.length : first, 0, pair));
  }

  sort() {
    this.#replace(this.#pairs.toSorted(([a], [b]) => Number(a > b) - Number(a < b)));
  }

  /** @param {Function} callback @param {unknown} [receiver] */
  forEach(callback, receiver) {
    expectFunction(callback, "callback");
    for (const [name, value] of this) callback.call(receiver, value, name, this);
  }

  entries() {
    return new PairIterator(
      () => this.#pairs,
      (pair) => [...pair],
    );
  }

  keys() {
    return new PairIterator(
      () => this.#pairs,
      ([name]) => name,
    );
  }

  values() {
    return new PairIterator(
      () => this.#pairs,
      ([, value]) => value,
    );
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  toString() {
    return this.#pairs.map((pair) => pair.map(formEncode).join("=")).join("&");
  }

  /** @param {number} depth @param {{ breakLength: number }} options */
  [custom](depth, options) {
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
