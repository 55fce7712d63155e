// How a test file's process sends events to `run`: each is a marked line of JSON amid its output.

import { brandOf } from "../../engine.js";
import { inspect } from "../../inspect/inspect.js";
import { defineHidden, defineVisible } from "../../properties.js";
import { isError } from "./failure.js";

/** @typedef {import("./report.js").TestEvent} TestEvent */

const { parse, stringify } = JSON;
/** JSON never holds these characters unescaped. */
export const MARK = "\x00\x1Etest:";
/** Values nested deeper than this arrive as their description. */
const DEEPEST = 12;

/**
 * Anything but a string, a boolean or null becomes a list that begins with its kind.
 * @param {any} value @param {unknown[]} ancestors @returns {unknown}
 */
function encode(value, ancestors) {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
  if (value === undefined) return ["undefined"];
  if (typeof value === "number") return ["number", Object.is(value, -0) ? "-0" : String(value)];
  if (typeof value === "bigint") return ["bigint", String(value)];
  if (ancestors.includes(value)) return ["text", "[Circular]"];
  const kind = isError(value) ? "Error" : brandOf(value);
  if (!["Object", "Array", "Error"].includes(kind) || ancestors.length > DEEPEST)
    return ["text", inspect(value)];
  const path = [...ancestors, value];
  /** @param {string[]} keys */
  const entries = (keys) => keys.map((key) => [key, encode(read(value, key), path)]);
  const hidden = ["name", "message", "stack", "code", "cause"].filter((key) => key in value);
  return [kind, entries(Object.keys(value)), kind === "Error" ? entries(hidden) : []];
}

/** @param {any} object @param {string} key */
function read(object, key) {
  try {
    return object[key];
  } catch {
    return undefined;
  }
}

/** @param {any} encoded @returns {any} */
function decode(encoded) {
  if (!Array.isArray(encoded)) return encoded;
  const [kind, content, hidden] = encoded;
  if (kind === "undefined") return undefined;
  if (kind === "number") return Number(content);
  if (kind === "bigint") return BigInt(content);
  if (kind === "text") {
    const show = () => content;
    return defineHidden({}, { [Symbol.for("nodejs.util.inspect.custom")]: show, toString: show });
  }
  const object = kind === "Error" ? new Error() : kind === "Array" ? [] : {};
  for (const [key, value] of content) defineVisible(object, key, decode(value));
  for (const [key, value] of hidden)
    if (!Object.keys(object).includes(key)) defineHidden(object, { [key]: decode(value) });
  return object;
}

/** @param {TestEvent} event */
export const encodeEvent = (event) => `${MARK}${stringify(encode(event, []))}\n`;

/** @param {string} json What follows the mark. @returns {TestEvent} */
export const decodeEvent = (json) => decode(parse(json));
