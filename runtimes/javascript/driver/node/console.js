// `console`.

import { formatWithOptions } from "../inspect/format.js";
import { inspect } from "../inspect/inspect.js";
import { formatTable } from "../inspect/table.js";
import { now } from "../loop.js";
import { process } from "./process.js";
import { stderr, stdout, writeForConsole } from "./stdio.js";

/** @param {number} milliseconds */
function formatDuration(milliseconds) {
  if (milliseconds < 1000) return `${Number(milliseconds.toFixed(3))}ms`;
  const seconds = milliseconds / 1000;
  if (seconds < 60) return `${seconds.toFixed(3)}s`;
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(3).padStart(6, "0")} (m:ss.mmm)`;
}

/** @param {any} out @param {any} err @param {object} options @param {{ indent: string }} group */
function createMethods(out, err, options, group) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  /** @type {Map<string, number>} */
  const starts = new Map();

  /** @param {any} target @param {string} text */
  function print(target, text) {
    const { indent } = group;
    const line = `${indent ? indent + text.replaceAll("\n", `\n${indent}`) : text}\n`;
    if (target === stdout || target === stderr) writeForConsole(target, line);
    else target.write(line);
  }
  /** @param {unknown[]} values */
  const log = (...values) => print(out, formatWithOptions(options, ...values));
  /** @param {unknown[]} values */
  const error = (...values) => print(err, formatWithOptions(options, ...values));
  /** @param {string} method @param {string} label @param {unknown[]} values */
  function logTime(method, label, values) {
    const start = starts.get(label);
    if (start === undefined)
      process.emitWarning(`No such label '${label}' for console.${method}()`);
    else log("%s: %s", label, formatDuration(now() - start), ...values);
  }
  /** @param {unknown[]} labels */
  function openGroup(...labels) {
    if (labels.length > 0) log(...labels);
    group.indent += "  ";
  }

  return {
    log,
    info: log,
    debug: log,
    dirxml: log,
    error,
    warn: error,
    /** @param {unknown} value @param {object} [given] */
    dir: (value, given) =>
      print(out, inspect(value, { customInspect: false, ...options, ...given })),
    /** @param {unknown} data @param {string[]} [properties] */
    table: (data, properties) =>
      data !== null && typeof data === "object"
        ? print(out, formatTable(data, properties))
        : log(data),
    /** @param {unknown[]} values */
    trace(...values) {
      print(
        err,
        String(
          Object.assign(new Error(formatWithOptions(options, ...values)), { name: "Trace" }).stack,
        ),
      );
    },
    /** @param {unknown} condition @param {unknown[]} values */
    assert(condition, ...values) {
      if (!condition)
        error(`Assertion failed${values.length > 0 ? `: ${values[0]}` : ""}`, ...values.slice(1));
    },
    count(label = "default") {
      counts.set(`${label}`, (counts.get(`${label}`) ?? 0) + 1);
      print(out, `${label}: ${counts.get(`${label}`)}`);
    },
    countReset(label = "default") {
      counts.delete(`${label}`);
    },
    group: openGroup,
    groupCollapsed: openGroup,
    groupEnd() {
      group.indent = group.indent.slice(2);
    },
    time(label = "default") {
      starts.set(`${label}`, now());
    },
    /** @param {unknown[]} values */
    timeLog: (label = "default", ...values) => logTime("timeLog", `${label}`, values),
    timeEnd(label = "default") {
      logTime("timeEnd", `${label}`, []);
      starts.delete(`${label}`);
    },
    // As in Node, when the output is not a terminal.
    clear() {},
  };
}

const globalGroup = { indent: "" };

/** @this {object} @param {any} out A stream, or options that hold one. @param {any} [err] */
function Console(out, err) {
  const given = typeof out.write === "function" ? { stdout: out, stderr: err } : out;
  Object.assign(
    this,
    createMethods(given.stdout, given.stderr ?? given.stdout, given.inspectOptions ?? {}, {
      indent: "",
    }),
  );
}

export const console = { ...createMethods(stdout, stderr, {}, globalGroup), Console };

/** A cell that fails inside a group must not indent the next one. */
export function resetConsole() {
  globalGroup.indent = "";
}
