// Gives an interpreter the operator's environment variables.
//
// The driver never loads this file. The host runs today's text in the sessions of every release, so
// it may import only what all of them have loaded, and what it keeps is part of the stored format.

import { process } from "./node/process.js";

/**
 * @typedef {object} Driver The object whose methods the host calls.
 * @property {string} [variables] The text that was last given in full.
 * @property {Record<string, { given: string, original: string | undefined }>} [variableRecord] For
 *   each name, the value that was last given, and the one that was there before the first.
 */

// A cell may have declared its own `Object`.
const { create, defineProperty, hasOwn } = /** @type {ObjectConstructor} */ ({}.constructor);

/** @param {string} name @param {string | undefined} value */
function set(name, value) {
  if (value === undefined) {
    delete process.env[name];
  } else {
    // The first release refuses an assignment to `TZ`.
    const attributes = { configurable: true, enumerable: true, writable: true };
    defineProperty(process.env, name, { value, ...attributes });
  }
  if (name === "NODE_PATH") process.getBuiltinModule?.("module")._initPaths();
}

/** @param {NonNullable<Driver["variableRecord"]>} record @param {Record<string, string>} variables */
function update(record, variables) {
  for (const name in record) {
    if (name in variables) continue;
    set(name, record[name].original);
    delete record[name];
  }
  for (const name in variables) {
    const given = variables[name];
    if (record[name]?.given === given) continue;
    const present = hasOwn(process.env, name) ? process.env[name] : undefined;
    const original = name in record ? record[name].original : present;
    set(name, given);
    record[name] = { given, original };
  }
}

/**
 * @this {Driver}
 * @param {string} text Each name and each value, ended by a zero.
 * @returns {string} The cause of a failure, or else nothing.
 */
function give(text) {
  this.variables = "unknown";
  const [words, variables] = [text.split("\0"), create(null)];
  for (let at = 0; at + 1 < words.length; at += 2) variables[words[at]] = words[at + 1];
  try {
    update((this.variableRecord ??= create(null)), variables);
  } catch (error) {
    return `${error}`;
  }
  this.variables = text;
  return "";
}

defineProperty(globalThis, "cellkeepGive", { value: give, configurable: true });
