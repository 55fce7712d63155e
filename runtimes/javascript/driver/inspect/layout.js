// Decides where an object's entries go: on one line, in columns, or one to a line.

import { stripColors, widthOf } from "./primitives.js";

/** @typedef {import("./inspect.js").Context} Context */

const SEPARATOR_WIDTH = 2;
// A character is about this many times as tall as it is wide, and columns aim for a square.
const CHARACTER_ASPECT = 2.5;

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/**
 * Puts a list's short entries into aligned rows.
 * @param {Context} context
 * @param {string[]} entries
 * @param {any} list
 */
function intoColumns(context, entries, list) {
  const count = entries.length - (entries.length > context.maxArrayLength ? 1 : 0);
  const widths = entries.slice(0, count).map(widthOf);
  const longest = widths.reduce((a, b) => Math.max(a, b), 0);
  const total = sum(widths) + count * SEPARATOR_WIDTH;
  const cell = longest + SEPARATOR_WIDTH;
  const threeFit = cell * 3 + context.indentation < context.breakLength;
  if (!threeFit || (total / cell <= 5 && longest > 6)) return entries;

  const biased = Math.max(cell - 3 - Math.sqrt(cell - total / entries.length), 1);
  const columns = Math.min(
    Math.round(Math.sqrt(CHARACTER_ASPECT * biased * count) / biased),
    Math.floor((context.breakLength - context.indentation) / cell),
    Number(context.compact) * 4,
    15,
  );
  if (columns <= 1) return entries;

  const columnWidths = Array.from({ length: columns }, () => 0);
  widths.forEach((width, at) => {
    columnWidths[at % columns] = Math.max(columnWidths[at % columns], width);
  });
  const numeric = entries.every((_, at) => ["number", "bigint"].includes(typeof list[at]));
  const rows = [];
  for (let start = 0; start < count; start += columns) {
    const row = entries.slice(start, Math.min(start + columns, count));
    const cells = row.map((entry, column) => {
      const padding = " ".repeat(columnWidths[column] - widths[start + column]);
      if (column === row.length - 1) return numeric ? padding + entry : entry;
      return numeric ? `${padding}${entry}, ` : `${entry}, ${padding}`;
    });
    rows.push(cells.join(""));
  }
  return [...rows, ...entries.slice(count)];
}

/** @param {Context} context @param {string[]} entries @param {number} start @param {string} base */
function fitsOneLine(context, entries, start, base) {
  if (2 * entries.length + start > context.breakLength || base.includes("\n")) return false;
  const lengths = entries.map((entry) => (context.colors ? stripColors(entry) : entry).length);
  return entries.length + start + sum(lengths) <= context.breakLength;
}

/**
 * The layout of `compact: true`.
 * @param {Context} context
 * @param {string[]} entries
 * @param {import("./shapes.js").Shape} shape
 */
function layOutTightly(context, entries, { base = "", open, close }) {
  const head = base ? `${open} ${base}` : open;
  if (fitsOneLine(context, entries, 0, base)) return `${head} ${entries.join(", ")} ${close}`;
  const newline = `\n${" ".repeat(context.indentation)}  `;
  return `${head}${head.length === 1 ? " " : newline}${entries.join(`,${newline}`)} ${close}`;
}

/**
 * @param {Context} context
 * @param {string[]} entries
 * @param {import("./shapes.js").Shape} shape
 * @param {number} level How deep the object is.
 */
export function layOut(context, entries, shape, level) {
  const { compact, indentation } = context;
  if (compact === true) return layOutTightly(context, entries, shape);
  const { base = "", open, close, list } = shape;
  const head = base ? `${base} ${open}` : open;
  let lines = entries;
  if (compact !== false && compact >= 1) {
    if (list && entries.length > 6) lines = intoColumns(context, entries, list);
    if (context.latestLevel - level < compact && lines.length === entries.length) {
      const start = lines.length + indentation + open.length + base.length + 10;
      if (fitsOneLine(context, lines, start, base) && !lines.some((line) => line.includes("\n"))) {
        return `${head} ${lines.join(", ")} ${close}`;
      }
    }
  }
  const newline = `\n${" ".repeat(indentation)}`;
  return `${head}${newline}  ${lines.join(`,${newline}  `)}${newline}${close}`;
}
