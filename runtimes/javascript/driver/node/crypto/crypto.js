// `crypto`: everything that needs no public key.

import { codedError, unavailable, unavailableFunction } from "../../errors/codes.js";
import { defineHidden } from "../../properties.js";
import { bytesOf } from "../encodings.js";
import { util } from "../util.js";
import { BINARY, areSame, isBinary } from "./arguments.js";
import { Cipher, Cipheriv, Decipher, Decipheriv } from "./cipher.js";
import { getCipherInfo, getCiphers } from "./cipher_table.js";
import { constants } from "./constants.js";
import * as derivation from "./derivation.js";
import { getHashes } from "./digests.js";
import { Hash, Hmac, hash } from "./hash.js";
import { KeyObject, createSecretKey, generateKey, generateKeySync } from "./keys.js";
import * as primes from "./primes.js";
import { publicKeys } from "./public_keys.js";
import { randomBytes, randomFill, randomFillSync, randomInt, randomUUID } from "./random.js";
import { subtle, webcrypto } from "./subtle.js";

/** @param {new (...args: any[]) => object} Class */
const creator =
  (Class) =>
  (/** @type {unknown[]} */ ...args) =>
    new Class(...args);

/** @param {unknown[]} pair */
function timingSafeEqual(...pair) {
  const [left, right] = [0, 1].map((at) => {
    if (isBinary(pair[at])) return bytesOf(pair[at]);
    const message = `The "buf${at + 1}" argument must be ${BINARY}.`;
    throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", message);
  });
  if (left.length === right.length) return areSame(left, right);
  const message = "Input buffers must have the same byte length";
  throw codedError(RangeError, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", message);
}

export const crypto = {
  ...derivation,
  ...primes,
  ...publicKeys,
  Cipher,
  Cipheriv,
  Decipher,
  Decipheriv,
  Hash,
  Hmac,
  KeyObject,
  constants,
  createCipheriv: creator(Cipheriv),
  createDecipheriv: creator(Decipheriv),
  createHash: creator(Hash),
  createHmac: creator(Hmac),
  createSecretKey,
  generateKey,
  generateKeySync,
  getCipherInfo,
  getCiphers,
  getFips: () => 0,
  getHashes,
  /** @param {ArrayBufferView} target */
  getRandomValues: (target) => webcrypto.getRandomValues(target),
  hash,
  randomBytes,
  randomFill,
  randomFillSync,
  randomInt,
  randomUUID,
  secureHeapUsed: () => ({ total: 0, used: 0, utilization: 0, min: 0 }),
  setEngine: unavailableFunction("crypto.setEngine", "there is no OpenSSL"),
  /** @param {unknown} isWanted */
  setFips(isWanted) {
    if (isWanted) throw unavailable("FIPS mode", "there is no OpenSSL");
  },
  subtle,
  timingSafeEqual,
  webcrypto,
};

/** @param {string} name @param {new (...args: any[]) => object} Class */
const deprecated = (name, Class) =>
  util.deprecate(creator(Class), `crypto.${name} is deprecated.`, "DEP0106");

defineHidden(crypto, {
  createCipher: deprecated("createCipher", Cipher),
  createDecipher: deprecated("createDecipher", Decipher),
  fips: 0,
  prng: randomBytes,
  pseudoRandomBytes: randomBytes,
  rng: randomBytes,
});
