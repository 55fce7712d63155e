// `crypto`: everything that needs no public key.

import { codedError, unavailable, unavailableFunction } from "../../errors/codes.js";
import { defineLazy, lazyFunctions, loadDriverFile } from "../../modules/lazy.js";
import { defineHidden } from "../../properties.js";
import { bytesOf } from "../encodings.js";
import { util } from "../util.js";
import { BINARY, areSame, isBinary } from "./arguments.js";
import { constants } from "./constants.js";
import { getHashes } from "./digests.js";
import { Hash, Hmac, hash } from "./hash.js";
import { KeyObject, createSecretKey, generateKey, generateKeySync } from "./keys.js";
import { publicKeys } from "./public_keys.js";
import { randomBytes, randomFill, randomFillSync, randomInt, randomUUID } from "./random.js";

// Most programs only hash or draw random bytes, and these two are most of the code.
const ciphers = () => loadDriverFile("node/crypto/cipher.js");
const webcrypto = () => loadDriverFile("node/crypto/subtle.js").crypto;

/** @param {() => new (...args: any[]) => object} getClass */
const creator =
  (getClass) =>
  (/** @type {unknown[]} */ ...args) =>
    new (getClass())(...args);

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
  ...lazyFunctions("node/crypto/cipher_table.js", "getCipherInfo getCiphers"),
  ...lazyFunctions(
    "node/crypto/derivation.js",
    "hkdf hkdfSync pbkdf2 pbkdf2Sync scrypt scryptSync",
  ),
  ...lazyFunctions(
    "node/crypto/primes.js",
    "checkPrime checkPrimeSync generatePrime generatePrimeSync",
  ),
  ...publicKeys,
  Hash,
  Hmac,
  KeyObject,
  constants,
  createCipheriv: creator(() => ciphers().Cipheriv),
  createDecipheriv: creator(() => ciphers().Decipheriv),
  createHash: creator(() => Hash),
  createHmac: creator(() => Hmac),
  createSecretKey,
  generateKey,
  generateKeySync,
  getFips: () => 0,
  getHashes,
  /** @param {ArrayBufferView} target */
  getRandomValues: (target) => webcrypto().getRandomValues(target),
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
  timingSafeEqual,
};

defineLazy(crypto, {
  Cipher: () => ciphers().Cipher,
  Cipheriv: () => ciphers().Cipheriv,
  Decipher: () => ciphers().Decipher,
  Decipheriv: () => ciphers().Decipheriv,
  subtle: () => webcrypto().subtle,
  webcrypto,
});

/** @param {string} name A class. */
const deprecated = (name) =>
  util.deprecate(
    creator(() => ciphers()[name]),
    `crypto.create${name} is deprecated.`,
    "DEP0106",
  );

defineHidden(crypto, {
  createCipher: deprecated("Cipher"),
  createDecipher: deprecated("Decipher"),
  fips: 0,
  prng: randomBytes,
  pseudoRandomBytes: randomBytes,
  rng: randomBytes,
});
