// The algorithms of `crypto.subtle`, and what each does for each operation.

import { codedError, invalidValue, unavailable } from "../../errors/codes.js";
import { domException } from "../../web/events.js";
import { bytesOf, joinBytes } from "../encodings.js";
import { NO_BYTES, areSame, isBinary } from "./arguments.js";
import { PolynomialMode } from "./authenticated.js";
import { hkdfSync, pbkdf2Sync } from "./derivation.js";
import { KeyedHasher, digestOf, fixedDigest } from "./digests.js";
import { AES_BITS } from "./keys.js";
import { BlockMode, StreamMode } from "./modes.js";
import { NO_PUBLIC_KEYS } from "./public_keys.js";
import { wrap } from "./whole_messages.js";

/**
 * @typedef {object} Algorithm It supports the operations that it has a method for.
 * @property {string} name
 * @property {string[]} [usages] Those that its keys may have.
 * @property {(data: Uint8Array) => Uint8Array} [digest]
 * @property {(given: any) => number} [keyBits] The length of a new key.
 * @property {(given: any, secret: Uint8Array) => object} [describe] A key's `algorithm`.
 * @property {(algorithm: any) => string} [jwkName]
 * @property {(algorithm: any, secret: Uint8Array, data: Uint8Array) => Uint8Array} [sign]
 * @property {(given: any, secret: Uint8Array, data: Uint8Array, encrypt: boolean) => Uint8Array} [cipher]
 * @property {(given: any, secret: Uint8Array, length: number) => unknown} [derive]
 */

const HASHES = ["SHA-1", "SHA-256", "SHA-384", "SHA-512"];
const PUBLIC_KEY_NAMES = /^(RSASSA-PKCS1-v1_5|RSA-PSS|RSA-OAEP|ECDSA|ECDH|(Ed|X)(25519|448))$/i;
const GCM_TAG_BITS = [32, 64, 96, 104, 112, 120, 128];

/** @param {string} [message] */
export const operationError = (message = "The operation failed for an operation-specific reason") =>
  domException(message, "OperationError");

/** @param {string} message */
export const dataError = (message) => domException(message, "DataError");

/** @param {any} value @param {string} subject */
export function binary(value, subject) {
  const message = `${subject} is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.`;
  if (!isBinary(value)) throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", message);
  return bytesOf(value);
}

/** @param {any} given @param {string} name */
function required(given, name) {
  if (given[name] !== undefined) return given[name];
  const message = `Failed to normalize algorithm: '${name}' is required.`;
  throw codedError(TypeError, "ERR_MISSING_OPTION", message);
}

/** @param {any} given @param {string} name */
const bytesIn = (given, name) => binary(required(given, name), `algorithm.${name}`);

/** @param {any} given @param {string} name */
function integerIn(given, name) {
  const number = Math.trunc(required(given, name));
  if (number >= 0 && number < 2 ** 32) return number;
  const message = `algorithm.${name} is outside the expected range of 0 to ${2 ** 32 - 1}.`;
  throw codedError(TypeError, "ERR_OUT_OF_RANGE", message);
}

/** @param {any} given */
const hashIn = (given) => algorithmFor(required(given, "hash"), "digest").name;

/** @param {any} given @param {string} name */
function blockIn(given, name) {
  const block = bytesIn(given, name);
  if (block.length !== 16) throw operationError(`algorithm.${name} must contain exactly 16 bytes`);
  return block;
}

/** @type {Record<string, Algorithm["cipher"]>} */
const AES_MODES = {
  CBC(given, key, data, encrypt) {
    const iv = blockIn(given, "iv");
    const engine = new BlockMode({ family: "aes", mode: "cbc", key, iv, encrypt });
    const most = engine.update(data);
    try {
      return joinBytes([most, engine.final()]);
    } catch {
      throw operationError();
    }
  },
  CTR(given, key, data, encrypt) {
    const [iv, counterBits] = [blockIn(given, "counter"), integerIn(given, "length")];
    if (counterBits < 1 || counterBits > 128)
      throw operationError("AES-CTR algorithm.length must be between 1 and 128");
    if (data.length > 16 * 2 ** counterBits) throw operationError();
    const setup = { mode: "ctr", key, iv, encrypt, counterBits };
    return new StreamMode({ family: "aes", ...setup }).update(data);
  },
  GCM(given, key, data, encrypt) {
    const iv = bytesIn(given, "iv");
    const bits = given.tagLength === undefined ? 128 : integerIn(given, "tagLength");
    if (!GCM_TAG_BITS.includes(bits))
      throw operationError(`${bits} is not a valid AES-GCM tag length`);
    const end = data.length - (encrypt ? 0 : bits / 8);
    if (end < 0) throw operationError("The provided data is too small.");
    if (iv.length === 0) throw operationError();
    const engine = new PolynomialMode({ family: "aes", mode: "gcm", key, iv, encrypt });
    engine.associate(
      given.additionalData === undefined ? NO_BYTES : bytesIn(given, "additionalData"),
    );
    const output = engine.update(data.subarray(0, end));
    engine.final();
    const tag = engine.tag.subarray(0, bits / 8);
    if (!encrypt && !areSame(tag, data.subarray(end))) throw operationError();
    return encrypt ? joinBytes([output, tag]) : output;
  },
  KW(_, key, data, encrypt) {
    const iv = new Uint8Array(8).fill(0xa6);
    const output = wrap({ family: "aes", mode: "wrap", key, iv, encrypt }, data);
    if (!output) throw operationError();
    return output;
  },
};

/** @param {string} mode @returns {Algorithm} */
const aesIn = (mode) => ({
  name: `AES-${mode}`,
  usages: [...(mode === "KW" ? [] : ["encrypt", "decrypt"]), "wrapKey", "unwrapKey"],
  cipher: AES_MODES[mode],
  jwkName: ({ length }) => `A${length}${mode}`,
  keyBits(given) {
    const bits = integerIn(given, "length");
    if (AES_BITS.includes(bits)) return bits;
    throw operationError("AES key length must be 128, 192, or 256 bits");
  },
  describe(_, secret) {
    if (!AES_BITS.includes(8 * secret.length)) throw dataError("Invalid key length");
    return { length: 8 * secret.length };
  },
});

/** @type {Algorithm} */
const HMAC = {
  name: "HMAC",
  usages: ["sign", "verify"],
  sign: ({ hash }, key, data) => new KeyedHasher(fixedDigest(hash.name), key).update(data).digest(),
  jwkName: ({ hash }) => hash.name.replace("SHA-", "HS"),
  keyBits(given) {
    const { block } = fixedDigest(hashIn(given));
    const bits = given.length === undefined ? 8 * block : integerIn(given, "length");
    if (bits === 0) throw operationError("Zero-length key is not supported");
    if (bits % 8) throw invalidValue("algorithm.length", bits, "must be a multiple of 8");
    return bits;
  },
  describe(given, secret) {
    const [hash, length] = [{ name: hashIn(given) }, 8 * secret.length];
    if (length === 0) throw dataError("Zero-length key is not supported");
    if (given.length !== undefined && integerIn(given, "length") !== length)
      throw dataError("Invalid key length");
    return { hash, length };
  },
};

/** @param {string} name @param {Algorithm["derive"]} derive @returns {Algorithm} */
const derivation = (name, derive) => ({
  name,
  usages: ["deriveKey", "deriveBits"],
  derive,
  describe: () => ({}),
});

/** @type {Algorithm[]} */
const ALGORITHMS = [
  ...HASHES.map((name) => ({ name, digest: digestOf.bind(undefined, fixedDigest(name)) })),
  ...Object.keys(AES_MODES).map(aesIn),
  HMAC,
  derivation("HKDF", (given, secret, length) =>
    hkdfSync(hashIn(given), secret, bytesIn(given, "salt"), bytesIn(given, "info"), length),
  ),
  derivation("PBKDF2", (given, secret, length) => {
    const rounds = integerIn(given, "iterations");
    if (rounds === 0) throw operationError("iterations cannot be zero");
    return pbkdf2Sync(secret, bytesIn(given, "salt"), rounds, length, hashIn(given));
  }),
];

/** An algorithm's parameters, of which a name alone is the short form. @param {any} given */
export const parametersOf = (given) => (Object(given) === given ? given : { name: String(given) });

/**
 * @template {keyof Algorithm} M
 * @param {unknown} given
 * @param {M} method What it must be able to do.
 * @returns {Algorithm & Required<Pick<Algorithm, M>>}
 */
export function algorithmFor(given, method) {
  const name = String(required(parametersOf(given), "name"));
  const found = ALGORITHMS.find((algorithm) => algorithm.name === name.toUpperCase());
  if (found?.[method]) return /** @type {any} */ (found);
  const message =
    method !== "digest" && PUBLIC_KEY_NAMES.test(name)
      ? unavailable(name, NO_PUBLIC_KEYS).message
      : "Unrecognized algorithm name";
  throw domException(message, "NotSupportedError");
}
