// What goes to standard error when a cell or a program fails.

import { inspect } from "../inspect/inspect.js";
import { readText } from "../node/fs/descriptors.js";
import { cellText } from "./sources.js";
import { formatFrames, recordedFrames } from "./stack.js";

/** @typedef {{ message: string, line: number, column: number }} SyntaxProblem */

const EXCERPT_WIDTH = 160;
const OUT_OF_MEMORY = "out of memory";
/** Once a cell is interrupted, the host refuses every call as if the stack were full. */
const INTERRUPTED = ["interrupted", "Maximum call stack size exceeded"];

/** @param {SyntaxProblem} problem @param {string} file @returns {never} */
export function throwSyntaxError({ message, line, column }, file) {
  const error = new SyntaxError(message);
  error.stack = `SyntaxError: ${message}\n    at ${file}:${line}:${column}`;
  throw error;
}

/** @param {unknown} error */
const ownMessage = (error) =>
  Error.isError(error) ? Object.getOwnPropertyDescriptor(error, "message")?.value : undefined;

/**
 * With no room left even for an error, the engine throws `null`.
 * @param {unknown} error
 */
export const isOutOfMemory = (error) => error === null || ownMessage(error) === OUT_OF_MEMORY;

/** @param {string} file */
export function textOf(file) {
  try {
    return file.startsWith("/") ? readText(file) : cellText(file);
  } catch {
    return undefined;
  }
}

/**
 * The line that a stack begins at, with a mark under the place.
 * @param {unknown} stack
 */
function excerptAt(stack) {
  const place = typeof stack === "string" && /^ {4}at (?:.*? \()?(.*):(\d+):(\d+)\)?$/m.exec(stack);
  if (!place) return "";
  const [, file, line, column] = place;
  return excerpt({ file, line: +line, column: +column }, textOf(file)?.split("\n")[+line - 1]);
}

/** @param {import("./sources.js").Place} place @param {string} [whole] The text of its line. */
export function excerpt({ file, line, column }, whole) {
  const text = whole?.trimEnd();
  if (!text) return "";
  const offset = Math.min(column - 1, text.length);
  const start = text.length > EXCERPT_WIDTH ? Math.max(offset - EXCERPT_WIDTH / 2, 0) : 0;
  const indent = text.slice(start, offset).replace(/[^\t]/g, " ");
  return `${file}:${line}\n${text.slice(start, start + EXCERPT_WIDTH)}\n${indent}^\n\n`;
}

/** @param {unknown} error */
export function describeUncaught(error) {
  if (error === null) return "Uncaught null, which the engine throws when it is out of memory\n";
  try {
    if (!(error instanceof Error || Error.isError(error))) return `Uncaught ${inspect(error)}\n`;
    return `${excerptAt(error.stack)}${inspect(error, { depth: 5 })}\n`;
  } catch {
    return `Uncaught exception that could not be printed${formatFrames(recordedFrames(error))}\n`;
  }
}

/** @param {unknown} cause */
export function describeInterruption(cause) {
  const message = cause === null ? OUT_OF_MEMORY : ownMessage(cause);
  const heading =
    typeof message === "string" && !INTERRUPTED.includes(message)
      ? `InternalError: ${message}`
      : "Interrupted";
  const frames = formatFrames(recordedFrames(cause));
  return `${excerptAt(frames)}${heading}${frames}\n`;
}
