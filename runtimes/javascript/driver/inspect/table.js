// The grid that `console.table` prints.

import { brandOf, previewIterator } from "../engine.js";
import { inspect } from "./inspect.js";
import { widthOf } from "./primitives.js";

/** @param {any} value */
function cell(value) {
  const record = value !== null && typeof value === "object" && !Array.isArray(value);
  const depth = record && Object.keys(value).length > 2 ? -1 : 0;
  return inspect(value, { depth, maxArrayLength: 3, breakLength: Infinity });
}

/** @param {[string, string[]][]} columns Each heading with its cells, the index column first. */
function draw(columns) {
  const rows = [columns.map(([heading]) => heading)];
  for (const at of columns[0][1].keys()) rows.push(columns.map(([, cells]) => cells[at] ?? ""));
  const widths = columns.map((_, at) =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[at])), 0),
  );
  /** @param {string} corners */
  const rule = ([left, middle, right]) =>
    left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const [head, ...body] = rows.map(
    (row) =>
      `│ ${row.map((text, at) => text + " ".repeat(widths[at] - widthOf(text))).join(" │ ")} │`,
  );
  return [rule("┌┬┐"), head, rule("├┼┤"), ...body, rule("└┴┘")].join("\n");
}

/** @param {any[]} items @param {boolean} pairs */
function drawCollection(items, pairs) {
  /** @type {[string, string[]][]} */
  const columns = [["(iteration index)", items.map((_, at) => String(at))]];
  if (pairs) columns.push(["Key", items.map(([key]) => cell(key))]);
  columns.push(["Values", items.map((item) => cell(pairs ? item[1] : item))]);
  return draw(columns);
}

/** @param {any} data @param {string[]} [properties] */
export function formatTable(data, properties) {
  const brand = brandOf(data);
  if (brand === "Map" || brand === "Set") return drawCollection([...data], brand === "Map");
  if (brand === "Map Iterator" || brand === "Set Iterator") {
    const { items, pairs } = previewIterator(data);
    return drawCollection(items, pairs && brand === "Map Iterator");
  }
  const index = Object.keys(data);
  /** @type {Record<string, string[]>} */
  const byKey = Object.create(null);
  /** @type {string[]} */
  const primitives = [];
  index.forEach((name, at) => {
    const row = data[name];
    const primitive = Object(row) !== row;
    if (primitive && !properties) primitives[at] = cell(row);
    for (const key of properties ?? (primitive ? [] : Object.keys(row))) {
      (byKey[key] ??= [])[at] = !primitive && Object.hasOwn(row, key) ? cell(row[key]) : "";
    }
  });
  const columns = Object.entries(byKey);
  if (primitives.length > 0) columns.push(["Values", primitives]);
  return draw([["(index)", index], ...columns]);
}
