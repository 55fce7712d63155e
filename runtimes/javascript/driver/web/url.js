// `URL`. The host parses it; the parts are held here.

import { expectArguments } from "../errors/codes.js";
import { custom, inspect } from "../inspect/inspect.js";
import { loadDriverFile } from "../modules/lazy.js";
import { tagClasses } from "../properties.js";
import { NO_HEADER, callForHeader } from "../services.js";
import { LINK, URLSearchParams, listMembers, textOf } from "./search_params.js";

const SHOWN =
  "href origin protocol username password host hostname port pathname search searchParams hash".split(
    " ",
  );

/**
 * The host encodes `^` in a path, as the standard now says, and Node 20 does not. So the path is
 * asked for again, with a stand-in for that character.
 * @param {(...texts: any[]) => any} ask @param {(string | undefined)[]} texts
 */
function keepingCarets(ask, ...texts) {
  const parts = ask(...texts);
  if (!parts?.pathname.includes("%5E")) return parts;
  let standIn = "!caret_";
  while (texts.some((text) => text?.includes(standIn))) standIn += "_";
  const twin = ask(...texts.map((text) => text?.replaceAll("^", standIn)));
  const pathname = twin.pathname.replaceAll(standIn, "^");
  const end = parts.href.search(/[?#]|$/);
  const href = parts.href.slice(0, end - parts.pathname.length) + pathname + parts.href.slice(end);
  return { ...parts, pathname, href };
}

/** @param {string} text @param {string} [base] */
const askToParse = (text, base) =>
  callForHeader("parse_url", base === undefined ? NO_HEADER : { base }, text);

/** @param {unknown} input @param {unknown} [base] */
const tryParse = (input, base) =>
  keepingCarets(askToParse, `${input}`, base === undefined ? base : textOf(base));

/** @param {unknown} input @param {unknown} [base] @returns {Record<string, string>} */
function parse(input, base) {
  const parts = tryParse(input, base);
  if (parts) return parts;
  const details = {
    code: "ERR_INVALID_URL",
    input: `${input}`,
    ...(base !== undefined && { base: `${base}` }),
  };
  throw Object.assign(new TypeError("Invalid URL"), details);
}

export class URL {
  #parts;
  /** @type {URLSearchParams | undefined} */
  #parameters;

  /** @param {unknown} input @param {unknown} [base] */
  constructor(input, base) {
    expectArguments(arguments.length, "url");
    this.#parts = parse(input, base);
  }

  /** @param {unknown} input @param {unknown} [base] */
  static canParse(input, base) {
    expectArguments(arguments.length, "url");
    return tryParse(input, base) !== null;
  }

  /** @param {unknown} input @param {unknown} [base] */
  static parse(input, base) {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  /** @param {unknown} blob */
  static createObjectURL(blob) {
    return loadDriverFile("web/blob.js").createObjectURL(blob);
  }

  /** @param {unknown[]} url */
  static revokeObjectURL(...url) {
    loadDriverFile("web/blob.js").revokeObjectURL(...url);
  }

  static {
    for (const part of SHOWN.filter((name) => name !== "searchParams")) {
      /** @type {ThisType<URL>} Made so, they have the names that accessors have. */
      const holder = {
        get [part]() {
          return this.#parts[part];
        },
        set [part](/** @type {unknown} */ value) {
          this.#change(part, textOf(value));
          this.#linkParameters();
        },
      };
      const accessors = { ...Object.getOwnPropertyDescriptor(holder, part) };
      if (part === "origin") delete accessors.set;
      Object.defineProperty(URL.prototype, part, accessors);
    }
  }

  /** @param {string} part @param {string} value */
  #change(part, value) {
    /** @param {string} href @param {string} text */
    const ask = (href, text) => callForHeader("change_url", { part, value: text }, href);
    this.#parts = part === "href" ? parse(value) : keepingCarets(ask, this.#parts.href, value);
  }

  #linkParameters() {
    this.#parameters?.[LINK](this.#parts.search, (query) => this.#change("search", query));
  }

  get searchParams() {
    if (!this.#parameters) {
      this.#parameters = new URLSearchParams();
      this.#linkParameters();
    }
    return this.#parameters;
  }

  toString() {
    return this.#parts.href;
  }

  toJSON() {
    return this.#parts.href;
  }

  /** @param {number} depth @param {object} options */
  [custom](depth, options) {
    if (depth < 0) return this;
    const shown = Object.fromEntries(SHOWN.map((name) => [name, Reflect.get(this, name)]));
    return `${this.constructor.name} ${inspect(shown, options)}`;
  }
}

tagClasses([URL]);
listMembers(URL, URL.prototype);
