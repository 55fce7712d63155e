// What each `KeyObject` and `CryptoKey` holds. It stands alone, so that comparing or cloning a value
// does not load `crypto`.

/**
 * @typedef {object} KeyRecord
 * @property {"KeyObject" | "CryptoKey"} kind
 * @property {Uint8Array} secret
 * @property {any} [algorithm]
 * @property {boolean} [extractable]
 * @property {string[]} [usages]
 */

/** @type {WeakMap<any, KeyRecord>} */
export const keyRecords = new WeakMap();

/** @param {{ prototype: object }} Class @param {KeyRecord} record */
export function makeKey(Class, record) {
  const key = Object.create(Class.prototype);
  keyRecords.set(key, record);
  return key;
}

/** @param {unknown} value */
export const isKeyObject = (value) => keyRecords.get(value)?.kind === "KeyObject";

/** @param {unknown} value */
export const isCryptoKey = (value) => keyRecords.get(value)?.kind === "CryptoKey";
