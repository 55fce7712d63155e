// How strings, numbers and the other primitives are written, and the colours of each kind.

import { NO_HEADER, callForHeader } from "../services.js";

/** @typedef {import("./inspect.js").Context} Context */

/** @type {Record<string, [number, number]>} */
export const colors = {
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  inverse: [7, 27],
  hidden: [8, 28],
  blink: [5, 25],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
  framed: [51, 54],
  overlined: [53, 55],
  bgGray: [100, 49],
  bgGrey: [100, 49],
  gray: [90, 39],
  grey: [90, 39],
};
["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"].forEach((name, index) => {
  colors[name.toLowerCase()] = [30 + index, 39];
  colors[`${name.toLowerCase()}Bright`] = [90 + index, 39];
  colors[`bg${name}`] = [40 + index, 49];
  colors[`bg${name}Bright`] = [100 + index, 49];
});

/** @type {Record<string, string>} */
export const styles = {
  special: "cyan",
  number: "yellow",
  bigint: "yellow",
  boolean: "yellow",
  undefined: "grey",
  null: "bold",
  string: "green",
  symbol: "green",
  date: "magenta",
  regexp: "red",
};

/** @param {string} text @param {string} color */
export function paint(text, color) {
  const codes = colors[color];
  return codes ? `\x1b[${codes[0]}m${text}\x1b[${codes[1]}m` : text;
}

const STARTS = "\x1b\x9b";
/** A command such as a link, which runs to a bell or a terminator. */
const COMMAND =
  "(?:(?:;[-\\w/#&.:=?%@~]+)*|[a-zA-Z\\d]+(?:;[-\\w/#&.:=?%@~]*)*)(?:\x07|\x1b\\\\|\x9c)";
/** A colour or a movement: numbers, and one character that says what they are for. */
const CONTROL = "(?:\\d{1,4}(?:;\\d{0,4})*)?[\\dA-PR-TZcf-nq-uy=><~]";
const TERMINAL_CODES = new RegExp(`[${STARTS}][[\\]()#;?]*(?:${COMMAND}|${CONTROL})`, "g");

/** @param {string} text */
export const stripColors = (text) =>
  text.includes(STARTS[0]) || text.includes(STARTS[1]) ? text.replace(TERMINAL_CODES, "") : text;

/** @param {string} text The columns that it takes in a terminal. */
export const widthOf = (text) =>
  /^[ -~]*$/.test(text) ? text.length : callForHeader("text_width", NO_HEADER, stripColors(text));

/** @type {Record<string, string>} */
const ESCAPES = { "\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", "\\": "\\\\" };

/** @param {string} text */
export function escapeControls(text) {
  return text.replace(/[\p{Cc}\p{Cs}\\]/gu, (character) => {
    const hex = character.charCodeAt(0).toString(16);
    return (
      ESCAPES[character] ??
      (hex.length > 2 ? `\\u${hex}` : `\\x${hex.toUpperCase().padStart(2, "0")}`)
    );
  });
}

/** @param {string} text Quotes it with whichever mark needs no escaping. */
export function quote(text) {
  const escaped = escapeControls(text);
  if (!text.includes("'")) return `'${escaped}'`;
  if (!text.includes('"')) return `"${escaped}"`;
  if (!text.includes("`") && !text.includes("${")) return `\`${escaped}\``;
  return `'${escaped.replaceAll("'", "\\'")}'`;
}

/** @param {number} count @param {string} noun */
export const more = (count, noun) => `... ${count} more ${noun}${count > 1 ? "s" : ""}`;

/** @param {number | bigint} value @param {boolean} [separated] */
export function formatNumber(value, separated) {
  let text = Object.is(value, -0) ? "-0" : String(value);
  if (separated && !text.includes("e")) {
    const [whole, fraction] = text.split(".");
    text = whole.replace(/\B(?=(\d{3})+$)/g, "_");
    if (fraction) text += `.${fraction.replace(/(\d{3})\B/g, "$1_")}`;
  }
  return typeof value === "bigint" ? `${text}n` : text;
}

/** @param {Context} context @param {string} value */
function formatString(context, value) {
  const text = value.slice(0, context.maxStringLength);
  const trailer = text.length < value.length ? more(value.length - text.length, "character") : "";
  const room = context.breakLength - context.indentation - 4;
  const breaks = context.compact !== true && text.length > 16 && text.length > room;
  const lines = breaks ? text.split(/(?<=\n)/) : [text];
  const joint = ` +\n${" ".repeat(context.indentation + 2)}`;
  return lines.map((line) => context.stylize(quote(line), "string")).join(joint) + trailer;
}

/** @param {Context} context @param {any} value */
export function formatPrimitive(context, value) {
  const type = value === null ? "null" : typeof value;
  if (type === "string") return formatString(context, value);
  const numeric = type === "number" || type === "bigint";
  return context.stylize(
    numeric ? formatNumber(value, context.numericSeparator) : String(value),
    type,
  );
}
