// Lists the user's variables without running any of the user's code.

import { brandOf, lexicals } from "../engine.js";
import { host } from "../host.js";
import { inspect } from "../inspect/inspect.js";
import { liveImports } from "./scope.js";

const SUMMARY_LENGTH = 120;
const SHOWN = 8;

/** @param {any} value Whether looking into it could reach a trap of the user's. */
function involvesProxy(value) {
  for (let link = value; link !== null; link = Object.getPrototypeOf(link)) {
    if (host.proxyTarget(link)) return true;
  }
  return false;
}

/** @param {object} object @param {string} key */
const ownValue = (object, key) => Object.getOwnPropertyDescriptor(object, key)?.value;

/** @param {any} value @returns {string} */
function typeOf(value) {
  if (value === null) return "null";
  if (Object(value) !== value) return typeof value;
  if (involvesProxy(value)) return "Proxy";
  if (typeof value === "function") {
    return /^class\b/.test(Function.prototype.toString.call(value)) ? "class" : "function";
  }
  const maker = ownValue(Object.getPrototypeOf(value) ?? {}, "constructor");
  const name = typeof maker === "function" && !involvesProxy(maker) && ownValue(maker, "name");
  return typeof name === "string" && name ? name : "Object";
}

/** @param {any} value */
function glimpse(value) {
  return Object(value) === value ? `[${typeOf(value)}]` : inspect(value, { maxStringLength: 60 });
}

/** @param {string[]} items @param {number} total */
const listed = (items, total) => [...items, ...(total > items.length ? ["..."] : [])].join(", ");

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {object} object */
function summariseKeys(object) {
  const keys = Object.keys(object);
  return `{ ${listed(keys.slice(0, SHOWN), keys.length)} }`.replace("{  }", "{}");
}

/** @param {any[]} array */
function summariseArray(array) {
  const first = ownValue(array, "0");
  const size = counted(array.length, "item");
  if (typeOf(first) === "Object") return `${size}, the first ${summariseKeys(first)}`;
  const head = Array.from({ length: Math.min(array.length, SHOWN) }, (_, index) =>
    glimpse(ownValue(array, String(index))),
  );
  return array.length === 0 ? size : `${size}: ${listed(head, array.length)}`;
}

/** @param {any} value @returns {string} */
function summarise(value) {
  if (Object(value) !== value) return glimpse(value);
  if (involvesProxy(value)) return "";
  if (typeof value === "function") return Function.prototype.toString.call(value).split("\n")[0];
  if (Array.isArray(value)) return summariseArray(value);
  const brand = brandOf(value);
  if (ArrayBuffer.isView(value) && brand !== "DataView") {
    return counted(Reflect.get(Uint8Array.prototype, "length", value), "item");
  }
  switch (brand) {
    case "Map":
      return counted(Reflect.get(Map.prototype, "size", value), "key");
    case "Set":
      return counted(Reflect.get(Set.prototype, "size", value), "item");
    case "Date":
      return new Date(Date.prototype.getTime.call(value)).toJSON() ?? "Invalid Date";
    case "RegExp":
      return `/${Reflect.get(RegExp.prototype, "source", value)}/`;
    case "Error":
      return glimpse(ownValue(value, "message") ?? "");
    case "Promise":
      return ["pending", "fulfilled", "rejected"][host.promiseState(value)];
    default:
      return summariseKeys(value);
  }
}

/** @param {string} name @param {PropertyDescriptor} descriptor */
function describe(name, { value, get }) {
  if (get && get !== liveImports.get(name)) return { name, type: "accessor", summary: "" };
  const held = get ? get() : value;
  const text = summarise(held);
  const summary = text.length > SUMMARY_LENGTH ? `${text.slice(0, SUMMARY_LENGTH)}...` : text;
  return {
    name: name.toWellFormed(),
    type: typeOf(held).toWellFormed(),
    summary: summary.toWellFormed(),
  };
}

export function describeVariables() {
  // No global of the runtime's own is enumerable.
  const globals = Object.keys(globalThis);
  return [...new Set([...globals, ...Object.keys(lexicals)])].toSorted().map((name) => {
    const holder = name in lexicals ? lexicals : globalThis;
    return describe(name, Object.getOwnPropertyDescriptor(holder, name) ?? {});
  });
}
