// The digests by their names, and the running state of a digest or an HMAC.

import { codedError } from "../../errors/codes.js";
import { callForBytes, callForHeader } from "../../services.js";
import { joinBytes } from "../encodings.js";

/**
 * @typedef {object} Algorithm
 * @property {string} name As the host knows it.
 * @property {number} size The bytes of a digest, unless the caller chooses.
 * @property {number} block
 * @property {boolean} isExtendable
 */

/** @type {[name: string, size: number, block: number, listed?: string, unlisted?: string][]} */
const TABLE = [
  ["md5", 16, 64, "RSA-MD5 md5WithRSAEncryption ssl3-md5"],
  ["md5-sha1", 36, 64],
  ["sha1", 20, 64, "RSA-SHA1 RSA-SHA1-2 sha1WithRSAEncryption ssl3-sha1", "sha-1"],
  ["sha224", 28, 64, "RSA-SHA224 sha224WithRSAEncryption", "sha-224 sha2-224"],
  ["sha256", 32, 64, "RSA-SHA256 sha256WithRSAEncryption", "sha-256 sha2-256"],
  ["sha384", 48, 128, "RSA-SHA384 sha384WithRSAEncryption", "sha-384 sha2-384"],
  ["sha512", 64, 128, "RSA-SHA512 sha512WithRSAEncryption", "sha-512 sha2-512"],
  ["sha512-224", 28, 128, "RSA-SHA512/224 sha512-224WithRSAEncryption", "sha-512/224 sha2-512/224"],
  ["sha512-256", 32, 128, "RSA-SHA512/256 sha512-256WithRSAEncryption", "sha-512/256 sha2-512/256"],
  ["sha3-224", 28, 144, "RSA-SHA3-224 id-rsassa-pkcs1-v1_5-with-sha3-224"],
  ["sha3-256", 32, 136, "RSA-SHA3-256 id-rsassa-pkcs1-v1_5-with-sha3-256"],
  ["sha3-384", 48, 104, "RSA-SHA3-384 id-rsassa-pkcs1-v1_5-with-sha3-384"],
  ["sha3-512", 64, 72, "RSA-SHA3-512 id-rsassa-pkcs1-v1_5-with-sha3-512"],
  ["shake128", 16, 168, "", "shake-128"],
  ["shake256", 32, 136, "", "shake-256"],
  ["blake2b512", 64, 128, "", "blake2b-512"],
  ["blake2s256", 32, 64, "", "blake2s-256"],
  ["ripemd160", 20, 64, "RSA-RIPEMD160 ripemd ripemd160WithRSA rmd160", "ripemd-160"],
  ["sm3", 32, 64, "RSA-SM3 sm3WithRSAEncryption"],
];

/** Less input than this waits for more, so that short updates share one call of the host. */
const BATCH = 16384;

/** @param {string} text */
const words = (text) => text.split(" ").filter(Boolean);

/** @type {Map<string, Algorithm>} */
const BY_NAME = new Map();
for (const [name, size, block, listed = "", unlisted = ""] of TABLE) {
  const algorithm = { name, size, block, isExtendable: name.startsWith("shake") };
  for (const alias of words(`${name} ${listed} ${unlisted}`))
    BY_NAME.set(alias.toLowerCase(), algorithm);
}

export const getHashes = () =>
  TABLE.flatMap(([name, , , listed = ""]) => words(`${name} ${listed}`)).sort();

/** @param {string} name */
export const findDigest = (name) => BY_NAME.get(name.toLowerCase());

/** One that HMAC can be built on. @param {string} name */
export function fixedDigest(name) {
  const algorithm = findDigest(name);
  if (!algorithm || algorithm.isExtendable)
    throw codedError(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${name}`);
  return algorithm;
}

/** @param {Algorithm} algorithm @param {Uint8Array} data */
export const digestOf = ({ name, size }, data) =>
  callForBytes("digest", { algorithm: name, length: size }, data);

/** A digest under way. It holds the host's state, and less than a batch of input. */
export class Hasher {
  #state = "";
  /** @type {Uint8Array[]} */
  #pieces = [];
  #waiting = 0;

  /** @param {Algorithm} algorithm */
  constructor(algorithm, length = algorithm.size) {
    this.algorithm = algorithm;
    this.length = length;
  }

  /** @param {Uint8Array} data */
  #absorb(data) {
    const header = { algorithm: this.algorithm.name, state: this.#state };
    this.#state = callForHeader("absorb", header, data);
  }

  /** @param {Uint8Array} data */
  update(data) {
    if (this.#waiting > 0 && this.#waiting + data.length > BATCH) {
      this.#absorb(joinBytes(this.#pieces));
      [this.#pieces, this.#waiting] = [[], 0];
    }
    if (data.length > BATCH) this.#absorb(data);
    else if (data.length > 0) {
      this.#pieces.push(data.slice());
      this.#waiting += data.length;
    }
    return this;
  }

  digest() {
    const header = { algorithm: this.algorithm.name, state: this.#state, length: this.length };
    return callForBytes("digest", header, joinBytes(this.#pieces));
  }

  /** @param {number} length */
  copy(length) {
    const copy = new Hasher(this.algorithm, length);
    [copy.#state, copy.#pieces, copy.#waiting] = [this.#state, [...this.#pieces], this.#waiting];
    return copy;
  }
}

/** An HMAC under way. */
export class KeyedHasher extends Hasher {
  #outerKey;

  /** @param {Algorithm} algorithm @param {Uint8Array} key */
  constructor(algorithm, key) {
    super(algorithm);
    const { block } = algorithm;
    const padded = joinBytes([key.length > block ? digestOf(algorithm, key) : key], block);
    this.#outerKey = padded.map((byte) => byte ^ 0x5c);
    this.update(padded.map((byte) => byte ^ 0x36));
  }

  /** @override */
  digest() {
    return digestOf(this.algorithm, joinBytes([this.#outerKey, super.digest()]));
  }
}
