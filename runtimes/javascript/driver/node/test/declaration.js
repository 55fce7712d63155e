// Reads what a test or a suite is declared with.

import { expectInteger, invalidType } from "../../errors/codes.js";
import { recordedFrames } from "../../errors/stack.js";

export const nothing = () => {};

/**
 * Sorts out the arguments of `test`, each of which may be left out.
 * @param {any[]} args @param {object} [overrides]
 */
export function describeTest([name, options, body], overrides) {
  if (typeof name === "function") body = name;
  else if (typeof name === "object" && name !== null) [body, options] = [options, name];
  else if (typeof options === "function") [body, options] = [options, undefined];
  if (typeof body !== "function") body = options?.fn ?? nothing;
  const named = (typeof name === "string" && name) || options?.name;
  return {
    ...(typeof options === "object" && options),
    ...overrides,
    name: named || (body !== nothing && body.name) || "<anonymous>",
    body,
    place: recordedFrames(new Error()).find(({ place }) => place)?.place,
  };
}

/** @param {any} given @param {number} inherited */
export function concurrencyOf(given, inherited) {
  if (given === undefined || given === null) return inherited;
  if (typeof given === "boolean") return given ? Infinity : 1;
  if (typeof given === "number") return expectInteger(given, "options.concurrency", 1, 2 ** 32 - 1);
  throw invalidType("options.concurrency", "one of type boolean or number", given);
}

/** @param {unknown} option The value of `skip` or `todo`. */
export const markOf = (option) => (typeof option === "string" && option) || Boolean(option);
