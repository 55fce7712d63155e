// `console`.

import {
  codedError,
  expectInteger,
  expectObject,
  invalidType,
  invalidValue,
} from "../errors/codes.js";
import { formatWithOptions } from "../inspect/format.js";
import { inspect } from "../inspect/inspect.js";
import { formatTable } from "../inspect/table.js";
import { now } from "../loop.js";
import { defineHidden } from "../properties.js";
import { process } from "./process.js";
import { stderr, stdout, writeForConsole } from "./stdio.js";

const STATE = Symbol("kState");

/** @param {number} milliseconds */
function formatDuration(milliseconds) {
  if (milliseconds < 1000) return `${Number(milliseconds.toFixed(3))}ms`;
  const seconds = milliseconds / 1000;
  if (seconds < 60) return `${seconds.toFixed(3)}s`;
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(3).padStart(6, "0")} (m:ss.mmm)`;
}

const ignore = () => {};

/** @param {any} target A stream of the user's, whose failure must not end the program. @param {string} line */
function writeQuietly(target, line) {
  try {
    target.once?.("error", ignore);
    target.write(line, (/** @type {unknown} */ error) => {
      if (error && target.listenerCount("error") === 0) target.once("error", ignore);
    });
  } catch (error) {
    if (error instanceof RangeError && error.message.includes("call stack")) throw error;
  } finally {
    target.removeListener?.("error", ignore);
  }
}

/** @param {any} self @param {any} target @param {string} text */
function print(self, target, text) {
  const { indent } = self[STATE];
  const line = `${indent ? indent + text.replaceAll("\n", `\n${indent}`) : text}\n`;
  if (target === stdout || target === stderr) writeForConsole(target, line);
  else if (self._ignoreErrors) writeQuietly(target, line);
  else target.write(line);
}

/** @param {any} self @param {any} target @returns {object} */
function optionsFor(self, target) {
  const { colorMode, inspectOptions } = self[STATE];
  const colors =
    colorMode === "auto" ? target.isTTY && (target.getColorDepth?.() ?? 4) > 2 : colorMode;
  return colors ? { colors, ...inspectOptions } : inspectOptions;
}

/** @param {any} self @param {any} target @param {unknown[]} values */
const printValues = (self, target, values) =>
  print(self, target, formatWithOptions(optionsFor(self, target), ...values));

/** @param {any} self @param {string} method @param {string} label @param {unknown[]} values */
function logTime(self, method, label, values) {
  const start = self._times.get(label);
  if (start === undefined) process.emitWarning(`No such label '${label}' for console.${method}()`);
  else self.log("%s: %s", label, formatDuration(now() - start), ...values);
}

/** @type {ThisType<any> & Record<string, Function>} As in Node, they print through `log`, `warn` and `error`, which tests replace. */
const methods = {
  /** @param {unknown[]} values */
  log(...values) {
    printValues(this, this._stdout, values);
  },
  /** @param {unknown[]} values */
  warn(...values) {
    printValues(this, this._stderr, values);
  },
  /** @param {unknown} value @param {object} [given] */
  dir(value, given) {
    const options = { customInspect: false, ...optionsFor(this, this._stdout), ...given };
    print(this, this._stdout, inspect(value, options));
  },
  time(label = "default") {
    if (!this._times.has(`${label}`)) this._times.set(`${label}`, now());
    else process.emitWarning(`Label '${label}' already exists for console.time()`);
  },
  timeEnd(label = "default") {
    logTime(this, "timeEnd", `${label}`, []);
    this._times.delete(`${label}`);
  },
  /** @param {unknown[]} values */
  timeLog(label = "default", ...values) {
    logTime(this, "timeLog", `${label}`, values);
  },
  /** @param {unknown[]} values */
  trace(...values) {
    const message = formatWithOptions(optionsFor(this, this._stderr), ...values);
    this.error(Object.assign(new Error(message), { name: "Trace" }).stack);
  },
  /** @param {unknown} condition @param {unknown[]} values */
  assert(condition, ...values) {
    if (!condition)
      this.warn(`Assertion failed${values.length > 0 ? `: ${values[0]}` : ""}`, ...values.slice(1));
  },
  clear() {
    if (this._stdout.isTTY && process.env.TERM !== "dumb") this._stdout.write("\x1b[1;1H\x1b[0J");
  },
  count(label = "default") {
    const { counts } = this[STATE];
    counts.set(`${label}`, (counts.get(`${label}`) ?? 0) + 1);
    this.log(`${label}: ${counts.get(`${label}`)}`);
  },
  countReset(label = "default") {
    if (!this[STATE].counts.delete(`${label}`))
      process.emitWarning(`Count for '${label}' does not exist`);
  },
  /** @param {unknown[]} labels */
  group(...labels) {
    if (labels.length > 0) this.log(...labels);
    this[STATE].indent += " ".repeat(this[STATE].groupIndentation);
  },
  groupEnd() {
    this[STATE].indent = this[STATE].indent.slice(this[STATE].groupIndentation);
  },
  /** @param {unknown} data @param {string[]} [properties] */
  table(data, properties) {
    if (properties !== undefined && !Array.isArray(properties))
      throw invalidType("properties", "an instance of Array", properties);
    this.log(data !== null && typeof data === "object" ? formatTable(data, properties) : data);
  },
};
const { log, warn, group } = methods;
Object.assign(methods, { debug: log, info: log, dirxml: log, error: warn, groupCollapsed: group });

/** @param {any} options */
function stateFrom({ colorMode, groupIndentation = 2, inspectOptions }) {
  if (colorMode !== undefined && colorMode !== "auto" && typeof colorMode !== "boolean")
    throw invalidValue("colorMode", colorMode);
  expectInteger(groupIndentation, "groupIndentation", 0, 1000);
  if (inspectOptions !== undefined) expectObject(inspectOptions, "options.inspectOptions");
  if (inspectOptions?.colors !== undefined && colorMode !== undefined) {
    const message =
      'Option "options.inspectOptions.color" cannot be used in combination with option "colorMode"';
    throw codedError(TypeError, "ERR_INCOMPATIBLE_OPTION_PAIR", message);
  }
  return {
    colorMode: colorMode ?? "auto",
    groupIndentation,
    inspectOptions: inspectOptions ?? {},
    indent: "",
    counts: new Map(),
  };
}

/** @param {any} self @param {any} options @param {Record<string, Function>} source Of its methods. */
function setUp(self, options, source) {
  const { stdout: _stdout, stderr: _stderr = _stdout, ignoreErrors = true } = options;
  for (const [name, target] of Object.entries({ stdout: _stdout, stderr: _stderr })) {
    if (typeof target?.write === "function") continue;
    const message = `Console expects a writable stream instance for ${name}`;
    throw codedError(TypeError, "ERR_CONSOLE_WRITABLE_STREAM", message);
  }
  const fields = { _stdout, _stderr, _ignoreErrors: Boolean(ignoreErrors), _times: new Map() };
  defineHidden(self, { ...fields, [STATE]: stateFrom(options) });
  for (const name of Object.keys(methods))
    self[name] = Object.defineProperty(source[name].bind(self), "name", { value: name });
  return self;
}

/**
 * @this {any} @param {any} out A stream, or options that hold one. @param {any} [err]
 * @param {boolean} [ignoreErrors] @returns {any}
 */
function Console(out, err, ignoreErrors) {
  if (!(this instanceof Console)) return Reflect.construct(Console, [out, err, ignoreErrors]);
  const isStream = !out || typeof out.write === "function";
  return setUp(this, isStream ? { stdout: out, stderr: err, ignoreErrors } : out, Object(this));
}
Object.assign(Console.prototype, methods);
Object.defineProperty(Console, Symbol.hasInstance, {
  value: (/** @type {any} */ value) =>
    Object.prototype.isPrototypeOf.call(Console.prototype, value) || value === console,
});

/** @type {any} */
export const console = Object.assign(setUp({}, { stdout, stderr }, methods), {
  Console,
  // As in Node while no debugger is attached, these do nothing.
  profile() {},
  profileEnd() {},
  timeStamp() {},
  context: () => Object.fromEntries(Object.keys(methods).map((name) => [name, ignore])),
  createTask: () => ({ run: (/** @type {() => unknown} */ work) => work() }),
});
Object.defineProperty(console, Symbol.toStringTag, { value: "console", configurable: true });

/** A cell that fails inside a group must not indent the next one. */
export function resetConsole() {
  console[STATE].indent = "";
}
