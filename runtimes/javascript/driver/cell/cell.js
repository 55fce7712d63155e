// Runs one cell: its imports, then its functions, then the rest.

import { brandOf, evaluateFunctions } from "../engine.js";
import { throwSyntaxError } from "../errors/report.js";
import { addCell, releaseCells } from "../errors/sources.js";
import { FULFILLED, host } from "../host.js";
import { inspect } from "../inspect/inspect.js";
import { createMainModule, requireFor } from "../modules/commonjs.js";
import { CELL_PATH, createImportMeta, importNamespace, inlineCode } from "../modules/esm.js";
import { awaitTopLevel } from "../modules/program.js";
import { isChild } from "../node/child/child.js";
import { isTimer } from "../node/timers.js";
import { defineHidden } from "../properties.js";
import { callForHeader } from "../services.js";
import * as scope from "./scope.js";

/**
 * @typedef {object} Import
 * @property {string} specifier
 * @property {{ local: string, imported: string | null }[]} bindings `null` is the namespace.
 */

/**
 * What the host makes of a cell. Both scripts have every token where the cell had it.
 * @typedef {object} Prepared
 * @property {import("../errors/report.js").SyntaxProblem} [error]
 * @property {string} body The cell without its imports and top-level functions.
 * @property {string} [functions] Those functions alone.
 * @property {Import[]} imports
 * @property {string[]} lexicals Names declared by `let`, `const` and `class`.
 * @property {string[]} variables Names declared by `var`.
 * @property {string[]} enums
 * @property {boolean} echo Whether the last statement is an expression.
 * @property {boolean} outlives Whether any of its code can run after it has ended.
 * @property {number[]} [map]
 */

let count = 0;
let hasModuleGlobals = false;

/** Cells see what a CommonJS main module sees. A file run as a program must not. */
export function beginCell() {
  inlineCode.path = CELL_PATH;
  if (hasModuleGlobals) return;
  const module = createMainModule(CELL_PATH);
  defineHidden(globalThis, {
    module,
    exports: module.exports,
    require: requireFor(module),
    __dirname: module.path,
    __filename: CELL_PATH,
    $importMeta: createImportMeta(CELL_PATH),
  });
  hasModuleGlobals = true;
}

/** @param {Import} request @param {boolean} typescript */
function bindImport({ specifier, bindings }, typescript) {
  const { namespace, live } = importNamespace(specifier, CELL_PATH, awaitTopLevel);
  for (const { local, imported } of bindings) {
    if (imported === null) {
      scope.bindConstant(local, namespace);
    } else if (imported in namespace) {
      if (live) scope.bindLive(local, () => namespace[imported]);
      else scope.bindConstant(local, namespace[imported]);
    } else if (!typescript) {
      // In TypeScript the name may be a type, which has no value to import.
      throw new SyntaxError(
        `The requested module '${specifier}' does not provide an export named '${imported}'`,
      );
    }
  }
}

/**
 * Whether a last expression's value only says that some work was started.
 * @param {any} value
 */
function isSilent(value) {
  if (value === undefined || isTimer(value) || isChild(value)) return true;
  if (brandOf(value) !== "Promise") return false;
  return host.promiseState(value) === FULFILLED && host.promiseResult(value) === undefined;
}

/**
 * @param {string} code
 * @param {boolean} typescript
 * @returns {() => string | undefined} Gives the echo, once the event loop is empty.
 */
export function runCell(code, typescript) {
  const name = `<cell ${++count}>`;
  /** @type {Prepared} */
  const cell = callForHeader(
    "prepare_cell",
    { dialect: typescript ? "typescript" : "javascript" },
    code,
  );
  addCell(name, { text: code, map: cell.map }, cell.outlives);
  if (cell.error) throwSyntaxError(cell.error, name);
  if (cell.functions || cell.imports.length > 0) host.checkCell(cell.body, name);
  const functions = cell.functions ? evaluateFunctions(cell.functions, name) : {};

  for (const request of cell.imports) bindImport(request, typescript);
  for (const [key, value] of Object.entries(functions)) scope.bindVariable(key, value);
  for (const key of cell.variables) scope.prepareVariable(key);
  // An enum merges into whatever its name holds, which here would be its earlier version.
  for (const key of cell.enums) if (cell.variables.includes(key)) scope.bindVariable(key);
  for (const key of cell.lexicals) scope.prepareLexical(key);

  const value = awaitTopLevel(host.evaluate(cell.body, name, "cell"))?.value;
  return () => (cell.echo && !isSilent(value) ? inspect(value) : undefined);
}

export function endCell() {
  scope.restoreUninitialised();
  releaseCells();
}
