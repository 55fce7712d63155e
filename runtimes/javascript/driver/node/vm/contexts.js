// Which objects are contexts, and the realm of each.

import {
  expectObject,
  expectType,
  invalidType,
  invalidValue,
  unavailable,
} from "../../errors/codes.js";
import { createRealm } from "./realm.js";

export const DONT_CONTEXTIFY = Symbol("vm_context_no_contextify");

/** @type {WeakMap<object, import("./realm.js").Realm>} */
const realms = new WeakMap();

/** @param {any} object @param {string} [name] */
export function isContext(object, name = "object") {
  if (typeof object !== "object" || object === null)
    throw invalidType(name, "of type object", object);
  return realms.has(object);
}

/** @param {any} context @param {string} name @param {string} expected */
export function realmOf(context, name, expected) {
  const realm = realms.get(context);
  if (!realm) throw invalidType(name, expected, context);
  return realm;
}

/**
 * @param {any} object @param {any} options
 * @param {string[]} names What the options for the name, the origin and generated code are called.
 */
export function contextify(object, options, [name, origin, generation]) {
  if (object !== DONT_CONTEXTIFY && isContext(object)) return object;
  expectObject(options, "options");
  for (const key of [name, origin])
    if (options[key] !== undefined) expectType(options[key], `options.${key}`, "string");
  if (options[generation] !== undefined) expectObject(options[generation], `options.${generation}`);
  const { strings = true, wasm = true } = options[generation] ?? {};
  expectType(strings, `options.${generation}.strings`, "boolean");
  expectType(wasm, `options.${generation}.wasm`, "boolean");
  const { microtaskMode } = options;
  if (microtaskMode === "afterEvaluate")
    throw unavailable("vm's microtaskMode", "all contexts share one queue of promise jobs");
  if (microtaskMode !== undefined)
    throw invalidValue(
      "options.microtaskMode",
      microtaskMode,
      "must be 'afterEvaluate' or undefined",
    );
  const sandbox = object === DONT_CONTEXTIFY ? undefined : object;
  const realm = createRealm(sandbox, strings);
  const context = sandbox ?? realm.global;
  realms.set(context, realm);
  return context;
}
