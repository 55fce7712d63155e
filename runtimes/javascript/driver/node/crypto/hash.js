// `Hash`, `Hmac` and `crypto.hash`.

import { codedError, expectInteger, expectType, invalidValue } from "../../errors/codes.js";
import { asBuffer } from "../buffer.js";
import { findEncoding } from "../encodings.js";
import { NO_BYTES, encoded, inputBytes, opensslError } from "./arguments.js";
import { Hasher, KeyedHasher, digestOf, findDigest, fixedDigest } from "./digests.js";
import { secretBytes } from "./keys.js";
import { transformClass } from "./transforms.js";

/** @type {WeakMap<object, { hasher: Hasher, isFinished: boolean }>} */
const states = new WeakMap();

/** @param {object} hash */
function stateOf(hash) {
  const state = states.get(hash);
  if (!state) throw codedError(TypeError, "ERR_INVALID_THIS", 'Value of "this" must be a Hash');
  return state;
}

/** @param {object} hash */
function openHasher(hash) {
  const { hasher, isFinished } = stateOf(hash);
  if (isFinished) throw codedError(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
  return hasher;
}

/** @param {string} name @param {string} message */
function knownDigest(name, message) {
  const algorithm = findDigest(name);
  if (algorithm) return algorithm;
  if (!/^(rsa-)?(md4|mdc2|whirlpool)$/i.test(name)) throw new Error(message);
  const code = "ERR_OSSL_EVP_UNSUPPORTED";
  throw opensslError("0308010C", "digital envelope routines", "unsupported", code);
}

/** @param {import("./digests.js").Algorithm} algorithm @param {any} options */
function outputLength({ size, isExtendable }, options) {
  const { outputLength: length = size } = options ?? {};
  if (expectInteger(length, "options.outputLength", 0, 2 ** 32 - 1) === size || isExtendable)
    return length;
  const code = "ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH";
  throw opensslError("030000B2", "digital envelope routines", "not XOF or invalid length", code);
}

const shared = {
  /** @param {unknown} data @param {unknown} [encoding] */
  update(data, encoding) {
    openHasher(this).update(inputBytes(data, encoding));
    return this;
  },
  /** @param {unknown} [encoding] */
  digest(encoding) {
    const digest = encoded(openHasher(this).digest(), encoding);
    stateOf(this).isFinished = true;
    return digest;
  },
  /** @param {unknown} chunk @param {string} encoding @param {() => void} done */
  _transform(chunk, encoding, done) {
    this.update(chunk, encoding);
    done();
  },
  /** @this {any} @param {() => void} done */
  _flush(done) {
    this.push(asBuffer(stateOf(this).hasher.digest()));
    done();
  },
};

export const Hash = transformClass(
  "Hash",
  (hash, source, options) => {
    const original = states.get(source)?.hasher;
    if (!original) expectType(source, "algorithm", "string");
    const algorithm = original?.algorithm ?? knownDigest(source, "Digest method not supported");
    const length = outputLength(algorithm, options);
    const hasher = original?.copy(length) ?? new Hasher(algorithm, length);
    states.set(hash, { hasher, isFinished: false });
    return options;
  },
  {
    ...shared,
    /** @param {unknown} [options] */
    copy(options) {
      openHasher(this);
      return new Hash(this, options);
    },
  },
);

export const Hmac = transformClass(
  "Hmac",
  (hmac, name, key, options) => {
    expectType(name, "hmac", "string");
    const secret = secretBytes(key, "key", options?.encoding);
    states.set(hmac, { hasher: new KeyedHasher(fixedDigest(name), secret), isFinished: false });
    return options;
  },
  {
    ...shared,
    /** @param {unknown} [encoding] */
    digest(encoding) {
      if (stateOf(this).isFinished) return encoded(NO_BYTES, encoding);
      return shared.digest.call(/** @type {any} */ (this), encoding);
    },
  },
);

/** @param {string} name @param {unknown} data */
export function hash(name, data, encoding = "hex") {
  expectType(name, "algorithm", "string");
  const bytes = inputBytes(data);
  expectType(encoding, "outputEncoding", "string");
  if (!findEncoding(encoding) && encoding.toLowerCase() !== "buffer")
    throw invalidValue("outputEncoding", encoding);
  const algorithm = knownDigest(name, `Digest method ${name} is not supported`);
  return encoded(digestOf(algorithm, bytes), encoding);
}
