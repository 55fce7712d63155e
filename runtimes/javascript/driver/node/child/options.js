// Checks the arguments of `spawn` and its relatives, and puts them in one form.

import { codedError, expectObject, expectSignal, expectType } from "../../errors/codes.js";
import { invalidType, invalidValue, outOfRange, unavailable } from "../../errors/codes.js";
import { nameOf } from "../fs/names.js";
import { process } from "../process.js";
import { signalNumber } from "../signals.js";
import { SERIALIZATION_VARIABLE } from "./channel.js";

/** @typedef {"pipe" | "ignore" | "ipc" | number | { fd: number }} Stdio */

/**
 * @typedef {object} Command
 * @property {string} file
 * @property {string[]} args The first is the program's name for itself.
 * @property {string[]} environment Each is `NAME=value`.
 * @property {string} cwd
 * @property {Stdio[]} stdio By descriptor.
 * @property {number} timeout In milliseconds, or 0 for none.
 * @property {number} killSignal
 * @property {Record<string, any>} options As they were given.
 */

export const SHELL = "/bin/sh";
const USUAL_MAX_BUFFER = 1024 * 1024;

/** @param {string} text @param {string} name */
function withoutNul(text, name) {
  if (text.includes("\0")) throw invalidValue(name, text, "must be a string without null bytes");
  return text;
}

/** @param {any} given @param {number} fd @returns {Stdio} */
function stdioOf(given, fd) {
  if (given === null || given === undefined) return fd < 3 ? "pipe" : "ignore";
  if (given === "inherit") return fd;
  if (given === "pipe" || given === "overlapped") {
    if (fd < 3) return "pipe";
    throw unavailable(`A pipe as descriptor ${fd} of a child`, "use its standard streams, or fork");
  }
  if (typeof given === "number") return given < 0 ? "ignore" : given;
  if (given === "ignore" || given === "ipc" || typeof given.fd === "number") return given;
  throw invalidValue("stdio", given);
}

/** @param {any} given @returns {Stdio[]} */
function allStdio(given = "pipe") {
  if (["pipe", "overlapped", "ignore", "inherit"].includes(given)) given = [given, given, given];
  if (!Array.isArray(given)) throw invalidValue("stdio", given);
  if (given.indexOf("ipc") !== given.lastIndexOf("ipc"))
    throw codedError(Error, "ERR_IPC_ONE_PIPE", "Child process can have only one IPC pipe");
  return Array.from({ length: Math.max(given.length, 3) }, (_, fd) => stdioOf(given[fd], fd));
}

/** @param {Record<string, unknown>} variables Inherited ones count too. */
function environmentOf(variables) {
  const entries = [];
  for (const name in variables) {
    if (variables[name] !== undefined)
      entries.push(withoutNul(`${name}=${variables[name]}`, `options.env['${name}']`));
  }
  return entries;
}

/** @param {any} given @returns {number} */
export function maxBufferOf(given) {
  if (given === undefined) return USUAL_MAX_BUFFER;
  if (given === null) return Infinity;
  if (typeof given === "number" && given >= 0) return given;
  throw outOfRange("options.maxBuffer", "a positive number", given);
}

/** @param {any} value @returns {boolean} */
const isGiven = (value) => value !== undefined && value !== null;

/** @param {any} given @returns {number} */
export function timeoutOf(given) {
  if (!isGiven(given) || (Number.isInteger(given) && given >= 0)) return given ?? 0;
  throw outOfRange("timeout", "an unsigned integer", given);
}

/** @param {unknown} given */
export function killSignalOf(given) {
  if (typeof given === "string" || typeof given === "number" || !isGiven(given))
    return signalNumber(given ?? "SIGTERM");
  throw invalidType("options.killSignal", "one of type string or number", given);
}

/** @param {Record<string, any>} options */
export function checkOptions(options) {
  const { shell, argv0, serialization } = options;
  for (const name of ["detached", "windowsHide", "windowsVerbatimArguments"])
    if (isGiven(options[name])) expectType(options[name], `options.${name}`, "boolean");
  for (const name of ["uid", "gid"]) {
    const id = options[name] ?? 0;
    if (typeof id !== "number" || id !== (id | 0))
      throw invalidType(`options.${name}`, "int32", id);
    if (id !== 0) throw unavailable("Starting a child as another user");
  }
  if (typeof shell === "string") withoutNul(shell, "options.shell");
  else if (isGiven(shell) && typeof shell !== "boolean")
    throw invalidType("options.shell", "one of type boolean or string", shell);
  if (isGiven(argv0)) expectType(argv0, "options.argv0", "string");
  if (argv0) withoutNul(argv0, "options.argv0");
  if (![undefined, "json", "advanced"].includes(serialization))
    throw invalidValue(
      "options.serialization",
      serialization,
      "must be one of: undefined, 'json', 'advanced'",
    );
}

/** @param {any} file @param {any} [args] May be left out. @param {any} [options] @returns {Command} */
export function commandOf(file, args, options) {
  expectType(file, "file", "string");
  if (file === "") throw invalidValue("file", file, "cannot be empty");
  if (!Array.isArray(args)) {
    if (args !== undefined && typeof args !== "object")
      throw invalidType("args", "of type object", args);
    [args, options] = [[], args ?? options];
  }
  if (options === undefined) options = {};
  expectObject(options, "options");
  options = { __proto__: null, ...options };
  expectSignal(options.signal, "options.signal");
  const { shell, argv0, cwd, serialization } = options;
  checkOptions(options);

  withoutNul(file, "file");
  /** @type {string[]} */
  let words = Array.from(args, (word, index) => withoutNul(`${word}`, `args[${index}]`));
  const stdio = allStdio(options.stdio || undefined);
  const environment = environmentOf(options.env || process.env);
  if (serialization === "advanced" && stdio.includes("ipc"))
    environment.push(`${SERIALIZATION_VARIABLE}=advanced`);
  if (shell) [file, words] = [shell === true ? SHELL : shell, ["-c", [file, ...words].join(" ")]];
  return {
    file,
    args: [argv0 ?? file, ...words],
    environment,
    cwd: (isGiven(cwd) && nameOf(cwd, "options.cwd")) || process.cwd(),
    stdio,
    timeout: timeoutOf(options.timeout),
    killSignal: killSignalOf(options.killSignal),
    options,
  };
}

/**
 * Sorts the arguments of `execFile` or `fork`, any of which may be left out.
 * @param {any[]} given Those after the file.
 * @returns {{ args: unknown[], options: Record<string, any>, callback?: Function }}
 */
export function optionalArguments(given) {
  const rest = [...given];
  /** @param {(value: unknown) => boolean} fits */
  const take = (fits) =>
    rest[0] === undefined || rest[0] === null || fits(rest[0]) ? rest.shift() : undefined;
  const args = take(Array.isArray) ?? [];
  const options = take((value) => typeof value === "object" && !Array.isArray(value));
  const callback = take((value) => typeof value === "function") ?? undefined;
  if (!callback && isGiven(rest[0])) throw invalidType("options", "of type object", rest[0]);
  return { args, options: { __proto__: null, ...options }, callback };
}
