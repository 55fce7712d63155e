// Buffer's `readUInt32LE`, `writeDoubleBE` and the rest of that family.

import { expectType, invalidType, outOfBounds, outOfRange } from "../errors/codes.js";

/** @type {Record<string, (this: Uint8Array, ...args: any[]) => unknown>} */
export const numberAccessors = {};

/** @param {Uint8Array} bytes @param {number} offset @param {number} size @returns {any} */
function viewAt(bytes, offset, size) {
  expectType(offset, "offset", "number");
  if (Math.floor(offset) !== offset) throw outOfRange("offset", "an integer", offset);
  if (bytes.length < size) throw outOfBounds();
  if (offset < 0 || offset > bytes.length - size) {
    throw outOfRange("offset", `>= 0 and <= ${bytes.length - size}`, offset);
  }
  return new DataView(bytes.buffer, bytes.byteOffset + offset, size);
}

/** @param {number | bigint} value @param {number} size @param {boolean} signed */
function checkRange(value, size, signed) {
  const span = 2 ** (8 * size);
  const least = signed ? -span / 2 : 0;
  const min = size < 8 ? least : BigInt(least);
  const max = size < 8 ? least + span - 1 : BigInt(least + span) - 1n;
  if (!(value < min || value > max)) return;
  const n = size === 8 ? "n" : "";
  const bound = `2${n} ** ${8 * size - Number(signed)}${n}`;
  const inPowers = `>= ${signed ? `-(${bound})` : `0${n}`} and < ${bound}`;
  throw outOfRange("value", size > 4 ? inPowers : `>= ${min} and <= ${max}`, value);
}

/** @param {any} size @returns {number} */
function checkedSize(size) {
  expectType(size, "byteLength", "number");
  if (Math.floor(size) !== size) throw outOfRange("byteLength", "an integer", size);
  if (size < 1 || size > 6) throw outOfRange("byteLength", ">= 1 and <= 6", size);
  return size;
}

/** @param {string} name @param {(typeof numberAccessors)[string]} method */
function add(name, method) {
  numberAccessors[name] = numberAccessors[name.replace("UInt", "Uint")] = method;
}

/** @param {string} name @param {string} type DataView's name for it. @param {boolean} little */
function addFixed(name, type, little) {
  const size = Number(type.replace(/\D+/, "")) / 8;
  add(`read${name}`, function (offset = 0) {
    return viewAt(this, offset, size)[`get${type}`](0, little);
  });
  const isBig = type.startsWith("Big");
  add(`write${name}`, function (given, offset = 0) {
    if (isBig && typeof given !== "bigint") throw invalidType("value", "of type bigint", given);
    const value = isBig ? given : +given;
    if (!type.startsWith("Float")) checkRange(value, size, !type.includes("Uint"));
    viewAt(this, offset, size)[`set${type}`](0, value, little);
    return offset + size;
  });
}

/** @param {string} name @param {boolean} signed @param {boolean} little */
function addSized(name, signed, little) {
  /** @param {number} at @param {number} size */
  const shift = (at, size) => BigInt(8 * (little ? at : size - 1 - at));
  add(`read${name}`, function (offset, size) {
    const view = viewAt(this, offset, checkedSize(size));
    let value = 0n;
    for (let at = 0; at < size; at++) value |= BigInt(view.getUint8(at)) << shift(at, size);
    return Number(signed ? BigInt.asIntN(8 * size, value) : value);
  });
  add(`write${name}`, function (value, offset, size) {
    const view = viewAt(this, offset, checkedSize(size));
    checkRange(+value, size, signed);
    const whole = BigInt(Math.trunc(value) || 0);
    for (let at = 0; at < size; at++) view.setUint8(at, Number((whole >> shift(at, size)) & 255n));
    return offset + size;
  });
}

addFixed("UInt8", "Uint8", true);
addFixed("Int8", "Int8", true);
for (const order of ["LE", "BE"]) {
  const little = order === "LE";
  for (const name of ["UInt16", "Int16", "UInt32", "Int32", "BigUInt64", "BigInt64"]) {
    addFixed(name + order, name.replace("UInt", "Uint"), little);
  }
  addFixed(`Float${order}`, "Float32", little);
  addFixed(`Double${order}`, "Float64", little);
  addSized(`UInt${order}`, false, little);
  addSized(`Int${order}`, true, little);
}
