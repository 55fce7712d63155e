// Secret keys: `KeyObject` and `CryptoKey`.

import { codedError, expectInteger, expectObject, expectType } from "../../errors/codes.js";
import { illegalConstructor, invalidType, invalidValue } from "../../errors/codes.js";
import { defineHidden, tagClasses } from "../../properties.js";
import { asBuffer } from "../buffer.js";
import { bytesOf } from "../encodings.js";
import { BINARY, LARGEST_INT32, areSame, bothForms } from "./arguments.js";
import { bytesArgument, isBinary } from "./arguments.js";
import { isCryptoKey, isKeyObject, keyRecords, makeKey } from "./key_records.js";
import { drawBytes } from "./random.js";

export const AES_BITS = [128, 192, 256];

/** @param {string} kind */
export const invalidThis = (kind) =>
  codedError(TypeError, "ERR_INVALID_THIS", `Value of "this" must be of type ${kind}`);

/** @param {unknown} key @param {string} kind */
export function recordOf(key, kind) {
  const record = keyRecords.get(key);
  if (record?.kind !== kind) throw invalidThis(kind);
  return /** @type {Required<typeof record>} */ (record);
}

export class KeyObject {
  /** @param {unknown} type @param {unknown} handle Only Node itself can make one. */
  constructor(type, handle) {
    if (type !== "secret" && type !== "public" && type !== "private")
      throw invalidValue("type", type);
    throw invalidType("handle", "of type object", handle);
  }

  /** @param {unknown} key */
  static from(key) {
    if (!isCryptoKey(key)) throw invalidType("key", "an instance of CryptoKey", key);
    return createSecretKey(recordOf(key, "CryptoKey").secret);
  }

  get type() {
    return "secret";
  }

  /** @param {unknown} other */
  equals(other) {
    if (!isKeyObject(other)) throw invalidType("otherKeyObject", "an instance of KeyObject", other);
    return areSame(recordOf(this, "KeyObject").secret, recordOf(other, "KeyObject").secret);
  }
}

class SecretKeyObject extends KeyObject {
  get symmetricKeySize() {
    return recordOf(this, "KeyObject").secret.length;
  }

  /** @param {{ format?: string }} [options] */
  export(options = {}) {
    expectObject(options, "options");
    const { format } = options;
    const secret = asBuffer(recordOf(this, "KeyObject").secret.slice());
    if (format === "jwk") return { kty: "oct", k: secret.toString("base64url") };
    if (format === undefined || format === "buffer") return secret;
    throw invalidValue("options.format", format, "must be one of: undefined, 'buffer', 'jwk'");
  }
}

export class CryptoKey {
  constructor() {
    throw illegalConstructor();
  }

  get type() {
    recordOf(this, "CryptoKey");
    return "secret";
  }

  get extractable() {
    return recordOf(this, "CryptoKey").extractable;
  }

  get algorithm() {
    return recordOf(this, "CryptoKey").algorithm;
  }

  get usages() {
    return [...recordOf(this, "CryptoKey").usages];
  }
}

defineHidden(CryptoKey.prototype, {
  /** @this {CryptoKey} @param {number} depth @param {any} options @param {Function} inspect */
  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    if (depth < 0) return "[CryptoKey]";
    const { type, extractable, algorithm, usages } = this;
    const inner = { ...options, depth: options.depth === null ? null : options.depth - 1 };
    return `CryptoKey ${inspect({ type, extractable, algorithm, usages }, inner)}`;
  },
});
tagClasses([KeyObject, CryptoKey]);

/** The bytes of a key in any of its forms. @param {unknown} key @param {string} name @param {unknown} [encoding] */
export function secretBytes(key, name, encoding) {
  const secret = keyRecords.get(key)?.secret;
  if (secret || typeof key === "string" || isBinary(key))
    return secret ?? bytesArgument(key, name, encoding);
  const kinds = "ArrayBuffer, Buffer, TypedArray, DataView, KeyObject, or CryptoKey";
  throw invalidType(name, `of type string or an instance of ${kinds}`, key);
}

/** @param {unknown} key @param {unknown} [encoding] */
export function createSecretKey(key, encoding) {
  if (typeof key !== "string" && !isBinary(key)) throw invalidType("key", BINARY, key);
  return makeKey(SecretKeyObject, { kind: "KeyObject", secret: bytesOf(key, encoding).slice() });
}

export const [generateKeySync, generateKey] = bothForms((type, options) => {
  expectType(type, "type", "string");
  expectObject(options, "options");
  const { length } = options;
  if (type === "hmac") expectInteger(length, "options.length", 8, LARGEST_INT32);
  else if (type !== "aes") throw invalidValue("type", type, "must be a supported key type");
  else if (!AES_BITS.includes(length))
    throw invalidValue("options.length", length, `must be one of: ${AES_BITS.join(", ")}`);
  return () => createSecretKey(drawBytes(length >> 3));
});
