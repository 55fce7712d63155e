// `querystring`. Its `escape` and `unescape` can be replaced, and `stringify` and `parse` then use those.

import { codedError } from "../errors/codes.js";
import { Buffer } from "./buffer.js";

const DEFAULT_MAX_KEYS = 1000;

/** @param {any} value */
function escape(value) {
  const text = typeof value === "object" ? String(value) : `${value}`;
  if (text.isWellFormed()) return encodeURIComponent(text);
  // Node joins any surrogate with whatever follows it.
  const paired = text.replace(/[\ud800-\udfff][^]?/g, (pair) => {
    if (pair.length < 2) throw codedError(URIError, "ERR_INVALID_URI", "URI malformed");
    const [high, low] = [pair.charCodeAt(0) & 0x3ff, pair.charCodeAt(1) & 0x3ff];
    return String.fromCharCode(0xd800 | high, 0xdc00 | low);
  });
  return encodeURIComponent(paired);
}

/** @param {string} text Each of its characters counts as one byte. @param {boolean} [decodeSpaces] */
function unescapeBuffer(text, decodeSpaces) {
  const characters = (decodeSpaces ? text.replaceAll("+", " ") : text).replace(
    /%[\da-f]{2}/gi,
    (code) => String.fromCharCode(parseInt(code.slice(1), 16)),
  );
  return Buffer.from(characters, "latin1");
}

/** @param {string} text @param {boolean} [decodeSpaces] @returns {string} */
function unescape(text, decodeSpaces) {
  try {
    return decodeURIComponent(text);
  } catch {
    return querystring.unescapeBuffer(text, decodeSpaces).toString();
  }
}

/** @param {string} text Unlike `decodeURIComponent`, it passes over what is malformed. */
export const percentDecode = (text) => (/%[\da-f]{2}/i.test(text) ? unescape(text) : text);

/** @param {unknown} value */
function textOf(value) {
  const printable =
    ["string", "bigint", "boolean"].includes(typeof value) || Number.isFinite(value);
  return printable ? String(value) : "";
}

/** @param {any} given @param {(text: string) => string} usual @returns {(text: string) => string} */
const functionOr = (given, usual) => (typeof given === "function" ? given : usual);

/**
 * @param {any} object
 * @param {string | null} [separator]
 * @param {string | null} [equals]
 * @param {{ encodeURIComponent?: unknown } | null} [options]
 */
function stringify(object, separator, equals, options) {
  const encode = functionOr(options?.encodeURIComponent, querystring.escape);
  const pairs = [];
  for (const [key, value] of Object.entries(typeof object === "object" ? (object ?? {}) : {})) {
    const start = `${encode(key)}${equals || "="}`;
    for (const item of Array.isArray(value) ? value : [value])
      pairs.push(start + encode(textOf(item)));
  }
  return pairs.join(separator || "&");
}

/** @param {string} text @param {(text: string) => string} decode */
function decodePart(text, decode) {
  if (decode === unescape) return percentDecode(text.replaceAll("+", " "));
  const spaced = text.replaceAll("+", "%20");
  try {
    return spaced && decode(spaced);
  } catch {
    return querystring.unescape(spaced, true);
  }
}

/**
 * @param {unknown} text
 * @param {unknown} [separator]
 * @param {unknown} [equals]
 * @param {{ maxKeys?: unknown, decodeURIComponent?: unknown } | null} [options]
 */
function parse(text, separator, equals, options) {
  const parsed = Object.create(null);
  if (typeof text !== "string") return parsed;
  const decode = functionOr(options?.decodeURIComponent, querystring.unescape);
  const maxKeys = typeof options?.maxKeys === "number" ? options.maxKeys : DEFAULT_MAX_KEYS;
  const limit = Number.isInteger(maxKeys) && maxKeys > 0 ? Math.min(maxKeys, 2 ** 31) : undefined;
  const [between, within] = [String(separator || "&"), String(equals || "=")];
  for (const pair of between ? text.split(between, limit) : [text]) {
    if (pair === "") continue;
    const at = pair.indexOf(within);
    const key = decodePart(at < 0 ? pair : pair.slice(0, at), decode);
    const value = at < 0 ? "" : decodePart(pair.slice(at + within.length), decode);
    if (parsed[key] === undefined) parsed[key] = value;
    else if (Array.isArray(parsed[key])) parsed[key].push(value);
    else parsed[key] = [parsed[key], value];
  }
  return parsed;
}

export const querystring = {
  parse,
  stringify,
  decode: parse,
  encode: stringify,
  escape,
  unescape,
  unescapeBuffer,
};
