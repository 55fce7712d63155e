// `serialization: "advanced"`: a message holds what `structuredClone` can copy, and Buffers.
//
// On its way it is JSON: a list of every value in it, in which one refers to another by its place.

import { brandOf } from "../../engine.js";
import { defineHidden, defineVisible } from "../../properties.js";
import { structuredClone } from "../../web/clone.js";
import { Buffer } from "../buffer.js";
import { bytesOf } from "../encodings.js";

/** @typedef {[kind: string, data: any, members?: number[]]} Entry */

/** @param {string} name @returns {any} */
const builtIn = (name) => Reflect.get(globalThis, name);

/** @param {any} value @returns {[kind: string, data: any, members?: unknown[]]} */
function describe(value) {
  if (typeof value === "symbol") return structuredClone(value);
  if (typeof value === "number") return ["number", Object.is(value, -0) ? "-0" : String(value)];
  if (typeof value === "bigint" || value === undefined) return [typeof value, String(value)];
  if (Object(value) !== value) return ["json", value];
  const kind = Buffer.isBuffer(value) ? "Buffer" : brandOf(value);
  if (kind === "ArrayBuffer" || ArrayBuffer.isView(value)) return [kind, bytesOf(value).toBase64()];
  if (kind === "Object" || kind === "Array")
    return [kind, kind === "Array" && value.length, Object.entries(value).flat()];
  if (kind === "Map" || kind === "Set") return [kind, 0, [...value].flat(Number(kind === "Map"))];
  if (kind === "Error") {
    const name = /^(Eval|Range|Reference|Syntax|Type|URI)Error$/.test(value.name)
      ? value.name
      : kind;
    const keys = ["message", "stack", "cause"].filter(
      (key) => key === "stack" || Object.hasOwn(value, key),
    );
    return [kind, name, keys.flatMap((key) => [key, value[key]])];
  }
  if (kind === "RegExp") return [kind, [value.source, value.flags]];
  // What is left is a date or a boxed value, or else cannot be copied, which this says.
  return [kind === "Date" ? kind : "boxed", describe(structuredClone(value).valueOf())];
}

/** @param {Entry} entry @returns {any} It still lacks its members, which may lead back to it. */
function shellOf([kind, data]) {
  switch (kind) {
    case "json":
      return data;
    case "undefined":
      return undefined;
    case "number":
      return Number(data);
    case "bigint":
      return BigInt(data);
    case "boxed":
      return Object(shellOf(data));
    case "Date":
      return new Date(shellOf(data));
    case "RegExp":
      return new RegExp(data[0], data[1]);
    case "Object":
      return {};
    case "Array":
      return Object.assign([], { length: data });
    case "Map":
    case "Set":
      return new (builtIn(kind))();
    case "Error":
      return new (builtIn(data))();
    case "Buffer":
      return Buffer.from(data, "base64");
    default: {
      const { buffer } = Uint8Array.fromBase64(data);
      return kind === "ArrayBuffer" ? buffer : new (builtIn(kind))(buffer);
    }
  }
}

/** @param {unknown} message */
export function stringify(message) {
  const values = [message];
  const places = new Map([[message, 0]]);
  /** @param {unknown} value */
  function placeOf(value) {
    if (Object(value) !== value) return values.push(value) - 1;
    if (!places.has(value)) places.set(value, values.push(value) - 1);
    return places.get(value);
  }
  const entries = [];
  for (const value of values) {
    const [kind, data, members = []] = describe(value);
    entries.push([kind, data, members.map(placeOf)]);
  }
  return JSON.stringify(entries);
}

/** @param {string} text */
export function parse(text) {
  /** @type {Entry[]} */
  const entries = JSON.parse(text);
  const values = entries.map(shellOf);
  entries.forEach(([kind, , places = []], place) => {
    const [value, members] = [values[place], places.map((at) => values[at])];
    for (let at = 0; at < members.length; at += kind === "Set" ? 1 : 2) {
      const [key, held] = [members[at], members[at + 1]];
      if (kind === "Set") value.add(key);
      else if (kind === "Map") value.set(key, held);
      else if (kind === "Error") defineHidden(value, { [key]: held });
      else defineVisible(value, key, held);
    }
  });
  return values[0];
}
