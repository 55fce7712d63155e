// `structuredClone`.

import { brandOf } from "../engine.js";
import { unavailable } from "../errors/codes.js";
import { keyRecords, makeKey } from "../node/crypto/key_records.js";
import { defineHidden, defineVisible } from "../properties.js";
import { domException } from "./events.js";

/** The method by which one of the driver's own classes copies its instances. */
export const CLONE = Symbol("clone");

const ERROR_CLASSES = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

/** @param {any} value */
function refusal(value) {
  const shown =
    typeof value === "object" ? `#<${value.constructor?.name ?? "Object"}>` : String(value);
  return domException(`${shown} could not be cloned.`, "DataCloneError");
}

/**
 * A copy that still lacks the properties and members, which may lead back to it.
 * @param {any} value
 * @param {string} brand
 * @param {(value: unknown) => any} clone
 */
function shellOf(value, brand, clone) {
  if (ArrayBuffer.isView(value)) {
    const length = brand === "DataView" ? value.byteLength : Reflect.get(value, "length");
    return new (Reflect.get(globalThis, brand))(clone(value.buffer), value.byteOffset, length);
  }
  const key = keyRecords.get(value);
  if (key) return makeKey(value.constructor, key);
  switch (brand) {
    case "Object":
    case "Arguments":
      return {};
    case "Array":
      return Object.assign([], { length: value.length });
    case "Map":
      return new Map();
    case "Set":
      return new Set();
    case "Date":
      return new Date(value.getTime());
    case "RegExp":
      return new RegExp(value.source, value.flags);
    case "ArrayBuffer":
      return value.slice(0);
    case "SharedArrayBuffer":
      return value;
    case "Boolean":
    case "Number":
    case "String":
    case "BigInt":
      return Object(value.valueOf());
    case "Error": {
      const Kind = ERROR_CLASSES.find(({ name }) => name === value.name) ?? Error;
      return defineHidden(new Kind(value.message), { stack: value.stack });
    }
    default:
      throw refusal(value);
  }
}

/** @param {unknown} root @param {{ transfer?: ArrayBuffer[] }} [options] */
export function structuredClone(root, options) {
  return cloneValue(root, options);
}

/**
 * @param {unknown} root @param {{ transfer?: ArrayBuffer[] }} [options]
 * @param {(object: object) => object | undefined} [standIn] What to take in place of a copy.
 */
export function cloneValue(root, options, standIn) {
  /** @type {Map<unknown, unknown>} */
  const copies = new Map();

  /** @param {any} value @returns {any} */
  function clone(value) {
    if (typeof value === "symbol") throw refusal(value);
    if (Object(value) !== value) return value;
    if (copies.has(value)) return copies.get(value);
    const other = standIn?.(value);
    if (other) return other;
    const brand = brandOf(value);
    const copy = CLONE in value ? value[CLONE]() : shellOf(value, brand, clone);
    copies.set(value, copy);
    if (CLONE in value) return copy;
    if (brand === "Map") for (const [key, held] of value) copy.set(clone(key), clone(held));
    if (brand === "Set") for (const member of value) copy.add(clone(member));
    if (brand === "Error" && Object.hasOwn(value, "cause"))
      defineHidden(copy, { cause: clone(value.cause) });
    if (brand === "Object" || brand === "Array" || brand === "Arguments") {
      for (const key of Object.keys(value)) {
        if (key === "__proto__") defineVisible(copy, key, clone(value[key]));
        else copy[key] = clone(value[key]);
      }
    }
    return copy;
  }

  const transfer = [...(options?.transfer ?? [])];
  if (transfer.some((item) => brandOf(item) !== "ArrayBuffer"))
    throw unavailable("Transferring anything but an ArrayBuffer, or a port in a message,");
  const result = clone(root);
  for (const buffer of transfer) buffer.transfer(0);
  return result;
}
