// `process.emitWarning`, and the listener that prints warnings.

import { expectType, invalidType } from "../errors/codes.js";
import { nextTick } from "../loop.js";
import { process } from "./process.js";
import { stderr } from "./stdio.js";

/** @type {Set<string>} The types and codes that are not printed. */
export const disabledWarnings = new Set();

/** @param {any} warning */
export function printWarning(warning) {
  if (!(warning instanceof Error)) return;
  const { name, message, code, detail } = Object(warning);
  if (name === "DeprecationWarning" && process.noDeprecation) return;
  if (disabledWarnings.has(name) || disabledWarnings.has(code)) return;
  const heading = `(node:${process.pid}) ${code ? `[${code}] ` : ""}`;
  stderr.write(`${heading}${name}: ${message}\n${typeof detail === "string" ? `${detail}\n` : ""}`);
}

/** @param {any} given An error or a message. @param {any} [type] Or options. @param {unknown} [code] */
export function emitWarning(given, type, code) {
  const hasOptions = typeof type === "object" && type !== null && !Array.isArray(type);
  // A function in either place only says where the stack begins.
  const [name, number] = (hasOptions ? [type.type, type.code] : [type, code]).map((each) =>
    typeof each === "function" ? undefined : each,
  );
  if (name !== undefined) expectType(name, "type", "string");
  if (number !== undefined) expectType(number, "code", "string");
  const warning = typeof given === "string" ? new Error(given) : given;
  if (!(warning instanceof Error))
    throw invalidType("warning", "of type string or an instance of Error", given);
  if (warning !== given) {
    warning.name = name || "Warning";
    if (number !== undefined) Object.assign(warning, { code: number });
    if (typeof type?.detail === "string") Object.assign(warning, { detail: type.detail });
  }
  const isDeprecation = warning.name === "DeprecationWarning";
  if (isDeprecation && process.noDeprecation) return;
  const isFatal = isDeprecation && process.throwDeprecation;
  nextTick(() => {
    if (isFatal) throw warning;
    process.emit("warning", warning);
  });
}
