// The reports for people: `spec` with a line for each test, and `dot` with a character.

import { inspect } from "../../../inspect/inspect.js";
import { path } from "../../path.js";
import { process } from "../../process.js";
import { isFailure } from "../failure.js";

/** @typedef {import("../report.js").TestEvent} TestEvent */

const DOTS_IN_A_LINE = 20;

/** @param {any} result @param {string} [indent] @param {boolean} [hasChildren] */
function describe({ name, skip, todo, details: { duration_ms, error } }, indent = "", hasChildren) {
  const symbol = skip === undefined ? (error ? "✖" : "✔") : "﹣";
  const mark = skip ?? todo;
  const reason = (typeof mark === "string" && mark) || (skip === undefined ? "TODO" : "SKIP");
  const time = duration_ms ? ` (${duration_ms}ms)` : "";
  const title = `${indent}${symbol} ${name}${time}${mark === undefined ? "" : ` # ${reason}`}`;
  if (!error || (hasChildren && error.failureType === "subtestsFailed")) return `${title}\n`;
  const shown = inspect(isFailure(error) ? error.cause : error, { breakLength: Infinity });
  return `${title}\n${shown.replace(/^/gm, `${indent}  `)}\n`;
}

export function specFormat() {
  /** @type {{ name: string, nesting: number, isShown: boolean }[]} Those that have no result yet. */
  const open = [];
  /** @type {any[]} */
  const failed = [];
  const folder = process.cwd();

  /** @param {any} result */
  function* resultLines(result) {
    const hasChildren = open.pop()?.isShown;
    for (const parent of open) {
      if (!parent.isShown) yield `${"  ".repeat(parent.nesting)}▶ ${parent.name}\n`;
      parent.isShown = true;
    }
    const { error } = result.details;
    const text = describe(result, "  ".repeat(result.nesting), hasChildren);
    const isOwn = error && error.failureType !== "subtestsFailed";
    if (isOwn) failed.push(result);
    yield isOwn ? `${text}\n` : text;
  }

  return {
    /** @param {TestEvent} event */
    *event({ type, data }) {
      if (type === "test:start") open.push({ ...data, isShown: false });
      else if (type === "test:pass" || type === "test:fail") yield* resultLines(data);
      else if (type === "test:stdout" || type === "test:stderr") yield data.message;
      else if (type === "test:diagnostic") yield `${"  ".repeat(data.nesting)}ℹ ${data.message}\n`;
    },
    *end() {
      if (failed.length > 0) yield "\n✖ failing tests:\n";
      for (const result of failed) {
        const { file, line, column } = result;
        const place = file?.startsWith("/") ? path.relative(folder, file) : file;
        yield `\n${file ? `test at ${place}:${line}:${column}\n` : ""}${describe(result)}`;
      }
    },
  };
}

/** @returns {import("../reporters.js").Format} */
export function dotFormat() {
  /** @type {any[]} */
  const failed = [];
  let count = 0;
  return {
    *event({ type, data }) {
      if (type !== "test:pass" && type !== "test:fail") return;
      if (type === "test:fail") failed.push(data);
      yield type === "test:pass" ? "." : "X";
      if (++count < Math.max(process.stdout.columns ?? 0, DOTS_IN_A_LINE)) return;
      count = 0;
      yield "\n";
    },
    *end() {
      yield "\n";
      if (failed.length > 0) yield "\nFailed tests:\n\n";
      for (const result of failed) yield describe(result);
    },
  };
}
