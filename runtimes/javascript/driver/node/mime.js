// `util.MIMEType` and `util.MIMEParams`, as the MIME Sniffing standard parses them.

import { codedError } from "../errors/codes.js";

const NOT_TOKEN = /[^\w!#$%&'*+.^`|~-]/;
const NOT_QUOTABLE = /[^\t -~\x80-\xff]/;
const PARAMETER = /;[\t\n\r ]*([^;=]*)(?:=(?:"((?:\\.?|[^"\\])*)"?[^;]*|([^;]*)))?/gs;

/** @param {string} text */
const trimEnd = (text) => text.replace(/[\t\n\r ]+$/, "");

/** @param {string} part @param {string} text @param {string} [whole] @param {RegExp} [forbidden] */
function checked(part, text, whole = text, forbidden = NOT_TOKEN) {
  const at = text.search(forbidden);
  if (at < 0 && (text !== "" || forbidden !== NOT_TOKEN)) return text;
  const message = `The MIME syntax for a ${part} in "${whole}" is invalid${at < 0 ? "" : ` at ${at}`}`;
  throw codedError(TypeError, "ERR_INVALID_MIME_SYNTAX", message);
}

export class MIMEParams {
  /** @type {Map<string, string>} */
  #values = new Map();

  /** @param {string} name */
  get(name) {
    return this.#values.get(`${name}`) ?? null;
  }

  /** @param {string} name */
  has(name) {
    return this.#values.has(`${name}`);
  }

  /** @param {string} name @param {string} value */
  set(name, value) {
    const key = checked("parameter name", `${name}`);
    this.#values.set(key, checked("parameter value", `${value}`, `${value}`, NOT_QUOTABLE));
  }

  /** @param {string} name */
  delete(name) {
    this.#values.delete(`${name}`);
  }

  entries() {
    return this.#values.entries();
  }

  keys() {
    return this.#values.keys();
  }

  values() {
    return this.#values.values();
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  toString() {
    /** @param {string} value */
    const written = (value) =>
      value && !NOT_TOKEN.test(value) ? value : `"${value.replace(/["\\]/g, "\\$&")}"`;
    return Array.from(this.#values, ([name, value]) => `${name}=${written(value)}`).join(";");
  }

  toJSON() {
    return this.toString();
  }
}

export class MIMEType {
  #type;
  #subtype;
  #params = new MIMEParams();

  /** @param {string} input */
  constructor(input) {
    const whole = `${input}`;
    const text = trimEnd(whole.replace(/^[\t\n\r ]+/, ""));
    const [, type = "", subtype = "", rest = ""] = /^([^/]*)\/([^;]*)(.*)$/s.exec(text) ?? [];
    this.#type = checked("type", type, whole).toLowerCase();
    this.#subtype = checked("subtype", trimEnd(subtype), whole).toLowerCase();
    for (const [, name, quoted, bare = ""] of rest.matchAll(PARAMETER)) {
      const value = quoted?.replace(/\\(.)/gs, "$1") ?? (trimEnd(bare) || undefined);
      const isValid =
        name && value !== undefined && !NOT_TOKEN.test(name) && !NOT_QUOTABLE.test(value);
      if (isValid && !this.#params.has(name.toLowerCase()))
        this.#params.set(name.toLowerCase(), value);
    }
  }

  get type() {
    return this.#type;
  }

  set type(text) {
    this.#type = checked("type", `${text}`).toLowerCase();
  }

  get subtype() {
    return this.#subtype;
  }

  set subtype(text) {
    this.#subtype = checked("subtype", `${text}`).toLowerCase();
  }

  get essence() {
    return `${this.#type}/${this.#subtype}`;
  }

  get params() {
    return this.#params;
  }

  toString() {
    return [this.essence, this.#params.toString()].filter(Boolean).join(";");
  }

  toJSON() {
    return this.toString();
  }
}
