// JSON for tools, in which no number changes on its way.

import { host } from "../host.js";

/** @type {any} */
const { parse, rawJSON, stringify } = JSON;

// Every integer with fewer digits is safe.
const LONG = 16;
const [ZERO, NINE, MINUS, COMMA, COLON, BRACKET, SPACE] = Array.from("09-,:[ ", (character) =>
  character.charCodeAt(0),
);

/** `JSON.stringify` makes `{}` of these. */
const REMEDIES = new Map([
  ["Map", "Use Object.fromEntries"],
  ["Set", "Spread it into an array"],
  ["Promise", "Await it first"],
]);

/** @param {string} key @param {any} value */
function exactly(key, value) {
  switch (typeof value) {
    case "bigint":
      return rawJSON(String(value));
    case "number":
      if (Number.isFinite(value)) return value;
      throw new TypeError(`${subject(key)} is ${value}, which JSON cannot hold`);
    case "object": {
      const kind = value?.[Symbol.toStringTag];
      if (!REMEDIES.has(kind)) return value;
      throw new TypeError(
        `${subject(key)} is a ${kind}, which JSON cannot hold. ${REMEDIES.get(kind)}`,
      );
    }
    default:
      return value;
  }
}

/** @param {string} key */
const subject = (key) =>
  key ? `The value at "${key}" in a tool's arguments` : "A tool's argument";

/** @param {unknown} value @returns {string | undefined} */
export const writeJson = (value) => stringify(value, exactly);

/**
 * Whether some value may begin with `LONG` digits. It reads only a few bytes of each value, which is
 * several times as fast as a regular expression.
 * @param {Uint8Array} bytes
 */
function hasLongNumber(bytes) {
  const { length } = bytes;
  for (let last = LONG - 1; last < length;) {
    const first = last - LONG + 1;
    let at = last;
    let byte = bytes[at];
    while (byte <= NINE && byte >= ZERO && at >= first) byte = bytes[--at];
    if (at >= first) {
      last = at + LONG;
      continue;
    }
    // Otherwise the digits are a fraction, or part of a string.
    const beginsValue = byte === COLON || byte === COMMA || byte === BRACKET || byte === MINUS;
    if (at < 0 || beginsValue || byte <= SPACE) return true;
    last += LONG;
  }
  return false;
}

/** @param {string} _key @param {unknown} value @param {{ source: string }} context */
function withBigInts(_key, value, context) {
  if (typeof value !== "number" || Number.isSafeInteger(value)) return value;
  return /^-?\d+$/.test(context.source) ? BigInt(context.source) : value;
}

/** @param {Uint8Array} bytes */
export const readText = (bytes) => host.decode(bytes, "utf-8", false);

/** @param {Uint8Array} bytes @returns {any} An integer that a number cannot hold is a BigInt. */
export const readJson = (bytes) =>
  hasLongNumber(bytes) ? parse(readText(bytes), withBigInts) : parse(readText(bytes));
