// `crypto`: digests, HMAC, key derivation and random values.

import {
  codedError,
  expectFunction,
  expectInteger,
  invalidType,
  outOfRange,
  unavailableFunction,
} from "../errors/codes.js";
import { afterIo } from "../loop.js";
import { callForBytes, randomBytes as drawBytes } from "../services.js";
import { asBuffer, bufferOrText } from "./buffer.js";
import { bytesOf, joinBytes } from "./encodings.js";
import { stream } from "./stream.js";

/** Each algorithm's block size in bytes. */
const BLOCKS = new Map([
  ["md5", 64],
  ["sha1", 64],
  ["sha224", 64],
  ["sha256", 64],
  ["sha384", 128],
  ["sha512", 128],
  ["sha512-224", 128],
  ["sha512-256", 128],
]);
const RANDOM_INT_RANGE = 2 ** 48;
const ABSENT_SUBTLE =
  "decrypt deriveBits deriveKey encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey";

/** @param {unknown} given */
function algorithmOf(given) {
  if (typeof given !== "string") throw invalidType("algorithm", "of type string", given);
  const name = given.toLowerCase().replace(/^(rsa-)?sha-?/, "sha");
  if (BLOCKS.has(name)) return name;
  throw new Error(
    `Digest method not supported: ${given}. Available: ${[...BLOCKS.keys()].join(", ")}`,
  );
}

/** @param {unknown} given @returns {(data: Uint8Array) => Uint8Array} */
const digester = (given) =>
  callForBytes.bind(undefined, "digest", { algorithm: algorithmOf(given) });

/** @param {unknown} given @param {unknown} secret @returns {(data: Uint8Array) => Uint8Array} */
function signer(given, secret) {
  const digest = digester(given);
  const block = BLOCKS.get(algorithmOf(given)) ?? 0;
  const bytes = bytesOf(secret, undefined, "key");
  const key = joinBytes([bytes.length > block ? digest(bytes) : bytes], block);
  const inner = key.map((byte) => byte ^ 0x36);
  const outer = key.map((byte) => byte ^ 0x5c);
  return (data) => digest(joinBytes([outer, digest(joinBytes([inner, data]))]));
}

/** The input is held until the end, since the host keeps nothing that a checkpoint would miss. */
class Hash extends stream.Transform {
  #compute;
  #pieces;
  /** @type {Uint8Array | undefined} */
  #result;
  #finalized = false;

  /** @param {(data: Uint8Array) => Uint8Array} compute @param {Uint8Array[]} [pieces] */
  constructor(compute, pieces = []) {
    super({
      /** @this {Hash} @param {Uint8Array} chunk @param {string} _ @param {() => void} done */
      transform(chunk, _, done) {
        this.update(chunk);
        done();
      },
      /** @this {Hash} @param {(error: null, last: unknown) => void} done */
      flush(done) {
        done(null, asBuffer(this.#finish()));
      },
    });
    this.#compute = compute;
    this.#pieces = pieces;
  }

  #finish() {
    this.#result ??= this.#compute(joinBytes(this.#pieces.splice(0)));
    return this.#result;
  }

  #expectOpen() {
    if (this.#finalized)
      throw codedError(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
  }

  /** @param {unknown} data @param {string} [encoding] */
  update(data, encoding) {
    this.#expectOpen();
    const bytes = bytesOf(data, encoding);
    this.#pieces.push(typeof data === "string" ? bytes : bytes.slice());
    return this;
  }

  /** @param {string} [encoding] */
  digest(encoding) {
    this.#expectOpen();
    this.#finalized = true;
    return bufferOrText(this.#finish(), encoding);
  }

  copy() {
    this.#expectOpen();
    return new Hash(this.#compute, [...this.#pieces]);
  }
}

/** @param {unknown} password @param {unknown} salt @param {number} rounds @param {number} length @param {string} algorithm */
function pbkdf2Sync(password, salt, rounds, length, algorithm) {
  expectInteger(rounds, "iterations", 1, 2 ** 31 - 1);
  const key = new Uint8Array(expectInteger(length, "keylen", 0, 2 ** 31 - 1));
  const sign = signer(algorithm, password);
  for (let filled = 0, index = 1; filled < length; index++) {
    let link = sign(
      joinBytes([bytesOf(salt), Uint8Array.of(index >>> 24, index >>> 16, index >>> 8, index)]),
    );
    const block = link.slice();
    for (let round = 1; round < rounds; round++) {
      link = sign(link);
      for (let at = 0; at < block.length; at++) block[at] ^= link[at];
    }
    key.set(block.subarray(0, length - filled), filled);
    filled += block.length;
  }
  return asBuffer(key);
}

/** @template T @param {T} target @param {number} [offset] @param {number} [size] */
function randomFillSync(target, offset = 0, size) {
  const unit = Object(target).BYTES_PER_ELEMENT ?? 1;
  const bytes = bytesOf(target).subarray(
    offset * unit,
    size === undefined ? undefined : (offset + size) * unit,
  );
  const step = 65536;
  for (let at = 0; at < bytes.length; at += step)
    bytes.set(drawBytes(Math.min(step, bytes.length - at)), at);
  return target;
}

/** @param {number[]} bounds */
function randomInt(...bounds) {
  const [min, max] = bounds.length < 2 ? [0, bounds[0]] : bounds;
  expectInteger(min, "min", Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
  if (max <= min) throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  const range = expectInteger(max - min, "max - min", 1, RANDOM_INT_RANGE - 1);
  for (;;) {
    const drawn = asBuffer(drawBytes(6)).readUIntBE(0, 6);
    // Draws from the incomplete last stretch would favour the low numbers.
    if (drawn < RANDOM_INT_RANGE - (RANDOM_INT_RANGE % range)) return min + (drawn % range);
  }
}

function randomUUID() {
  const bytes = drawBytes(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toHex().replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** @param {(...args: any[]) => unknown} compute @param {boolean} [required] */
function withCallback(compute, required) {
  return (/** @type {any[]} */ ...args) => {
    if (required) expectFunction(args.at(-1), "callback");
    if (typeof args.at(-1) !== "function") return compute(...args);
    const callback = args.pop();
    const result = compute(...args);
    return afterIo(() => callback(null, result));
  };
}

export const webcrypto = {
  randomUUID,
  /** @param {ArrayBufferView} target */
  getRandomValues: (target) => randomFillSync(target),
  subtle: {
    ...Object.fromEntries(
      ABSENT_SUBTLE.split(" ").map((name) => [name, unavailableFunction(`crypto.subtle.${name}`)]),
    ),
    /** @param {any} algorithm @param {unknown} data */
    digest: async (algorithm, data) => digester(algorithm?.name ?? algorithm)(bytesOf(data)).buffer,
  },
};

export const crypto = {
  ...webcrypto,
  webcrypto,
  constants: {},
  Hash,
  getHashes: () => [...BLOCKS.keys()],
  /** @param {string} algorithm */
  createHash: (algorithm) => new Hash(digester(algorithm)),
  /** @param {string} algorithm @param {unknown} key */
  createHmac: (algorithm, key) => new Hash(signer(algorithm, key)),
  /** @param {string} algorithm @param {unknown} data */
  hash: (algorithm, data, encoding = "hex") =>
    bufferOrText(digester(algorithm)(bytesOf(data)), encoding),
  pbkdf2Sync,
  pbkdf2: withCallback(pbkdf2Sync, true),
  randomBytes: withCallback((size) =>
    asBuffer(randomFillSync(new Uint8Array(expectInteger(size, "size", 0, 2 ** 31 - 1)))),
  ),
  randomFillSync,
  randomFill: withCallback(randomFillSync, true),
  randomInt: withCallback(randomInt),
  /** @param {unknown} left @param {unknown} right */
  timingSafeEqual(left, right) {
    const [a, b] = [bytesOf(left), bytesOf(right)];
    if (a.length !== b.length) {
      throw codedError(
        RangeError,
        "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH",
        "Input buffers must have the same byte length",
      );
    }
    return a.reduce((difference, byte, at) => difference | (byte ^ b[at]), 0) === 0;
  },
};
