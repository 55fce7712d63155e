// `querystring`.

import { percentDecode } from "../web/search_params.js";

/** @param {unknown} value */
function escapeValue(value) {
  const printable =
    ["string", "bigint", "boolean"].includes(typeof value) || Number.isFinite(value);
  return printable ? encodeURIComponent(String(value)) : "";
}

/** @param {any} object @param {string | null} [separator] @param {string | null} [equals] */
function stringify(object, separator, equals) {
  const pairs = Object.entries(typeof object === "object" ? (object ?? {}) : {}).flatMap(
    ([key, value]) =>
      [value].flat().map((item) => escapeValue(key) + (equals || "=") + escapeValue(item)),
  );
  return pairs.join(separator || "&");
}

/**
 * @param {unknown} text
 * @param {string | null} [separator]
 * @param {string | null} [equals]
 * @param {{ maxKeys?: number, decodeURIComponent?: (text: string) => string }} [options]
 */
function parse(
  text,
  separator,
  equals,
  { maxKeys = 1000, decodeURIComponent = percentDecode } = {},
) {
  const parsed = Object.create(null);
  const pairs =
    typeof text === "string" ? text.split(separator || "&", maxKeys > 0 ? maxKeys : undefined) : [];
  for (const pair of pairs.filter(Boolean)) {
    const [name, ...rest] = pair.replaceAll("+", " ").split(equals || "=");
    const key = decodeURIComponent(name);
    const value = decodeURIComponent(rest.join(equals || "="));
    parsed[key] = key in parsed ? [parsed[key], value].flat() : value;
  }
  return parsed;
}

export const querystring = {
  parse,
  stringify,
  decode: parse,
  encode: stringify,
  escape: encodeURIComponent,
  unescape: percentDecode,
};
