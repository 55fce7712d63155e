// Where the code that the engine runs came from, so that errors can point at what the user wrote.

/**
 * @typedef {object} Source
 * @property {string} [text] A cell's text. A file's is read when it is needed.
 * @property {number} [shift] How many columns a wrapper added to the first line.
 * @property {number} [lineOffset] How many lines come before it in its file.
 * @property {{ code: string, message: string }} [refusal] Why it may not use `import()`.
 * @property {number[]} [map] For TypeScript, runs of four numbers counted from 1: a line and a
 *   column of the generated code, then of the original.
 */

/** @typedef {{ file: string, line: number, column: number }} Place */

// Sources are in every checkpoint, so the oldest cells' are let go past this many characters.
const CELL_BUDGET = 512 * 1024;

/** @type {Map<string, Source>} */
const files = new Map();
/** @type {Map<string, Source>} */
const cells = new Map();
let held = 0;
let passing = "";

/** @param {Source} source */
const weight = ({ text = "", map = [] }) => 200 + text.length + 8 * map.length;

/** @param {string} name @param {Source} source */
export function addFile(name, source) {
  files.set(pathOf(name), source);
}

/** @param {string} name @param {Source} source @param {boolean} outlives */
export function addCell(name, source, outlives) {
  cells.set(name, source);
  held += weight(source);
  passing = outlives ? "" : name;
}

/** @param {string} name */
function dropCell(name) {
  const source = cells.get(name);
  if (source) held -= weight(source);
  cells.delete(name);
}

export function releaseCells() {
  dropCell(passing);
  if (held <= CELL_BUDGET) return;
  for (const name of cells.keys()) if (held > CELL_BUDGET) dropCell(name);
}

/**
 * The engine knows an ES module by its path and a version.
 * @param {string} name
 */
export const pathOf = (name) => name.replace(/\?v\d+$/, "");

/** @param {string} name */
export const cellText = (name) => cells.get(name)?.text;

/** @param {string} name */
export const importRefusal = (name) => files.get(name)?.refusal;

/** @param {string} name @param {number} line @param {number} column @returns {Place} */
export function originalPlace(name, line, column) {
  const file = pathOf(name);
  const { shift = 0, lineOffset = 0, map } = cells.get(file) ?? files.get(file) ?? {};
  const place = {
    file,
    line: line + lineOffset,
    column: line === 1 ? Math.max(column - shift, 1) : column,
  };
  if (!map) return place;
  let found = 0;
  for (let at = 0; at < map.length && map[at] <= line; at += 4) {
    if (map[at] < line || map[at + 1] <= place.column || map[found] < line) found = at;
  }
  return { file, line: map[found + 2] ?? line, column: map[found + 3] ?? column };
}
