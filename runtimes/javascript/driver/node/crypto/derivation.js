// PBKDF2, scrypt and HKDF.

import { codedError, expectInteger, expectType, outOfRange } from "../../errors/codes.js";
import { callForBytes } from "../../services.js";
import { asBuffer } from "../buffer.js";
import { joinBytes } from "../encodings.js";
import { LARGEST_INT32, NO_BYTES, bothForms, bytesArgument } from "./arguments.js";
import { KeyedHasher, fixedDigest } from "./digests.js";
import { secretBytes } from "./keys.js";

const SCRYPT_DEFAULT_MEMORY = 32 << 20;
const HKDF_LONGEST_INFO = 1024;
const HKDF_MOST_BLOCKS = 255;

/** @param {string} service @param {object} header @param {Uint8Array} password @param {Uint8Array} salt */
const derive = (service, header, password, salt) =>
  asBuffer(
    callForBytes(service, { ...header, salt_length: salt.length }, joinBytes([salt, password])),
  );

export const [pbkdf2Sync, pbkdf2] = bothForms((password, salt, rounds, length, digest) => {
  expectType(digest, "digest", "string");
  const [secret, salting] = [bytesArgument(password, "password"), bytesArgument(salt, "salt")];
  expectInteger(rounds, "iterations", 1, LARGEST_INT32);
  expectInteger(length, "keylen", 0, LARGEST_INT32);
  const algorithm = fixedDigest(digest).name;
  return () => derive("pbkdf2", { algorithm, rounds, length }, secret, salting);
});

/** An option of scrypt, which has two names. Zero means the default. @param {any} options @param {string[]} names */
function scryptOption(options, ...names) {
  const [name, twice] = names.filter((each) => options?.[each] !== undefined);
  if (twice)
    throw codedError(Error, "ERR_CRYPTO_SCRYPT_INVALID_PARAMETER", "Invalid scrypt parameter");
  const most = name === "maxmem" ? Number.MAX_SAFE_INTEGER : 2 ** 32 - 1;
  return name ? expectInteger(options[name], name, 0, most) : 0;
}

/** @param {string} [detail] */
const invalidScrypt = (detail = "") =>
  codedError(RangeError, "ERR_CRYPTO_INVALID_SCRYPT_PARAMS", `Invalid scrypt params${detail}`);

export const [scryptSync, scrypt] = bothForms((password, salt, length, options) => {
  const [secret, salting] = [bytesArgument(password, "password"), bytesArgument(salt, "salt")];
  expectInteger(length, "keylen", 0, LARGEST_INT32);
  const n = scryptOption(options, "N", "cost") || 16384;
  const r = scryptOption(options, "r", "blockSize") || 8;
  const p = scryptOption(options, "p", "parallelization") || 1;
  const memory = scryptOption(options, "maxmem") || SCRYPT_DEFAULT_MEMORY;
  if (n < 2 || (n & (n - 1)) !== 0) throw invalidScrypt();
  if (128 * r * p > LARGEST_INT32 || n >= 2 ** (16 * r) || 128 * r * (n + 2 + p) > memory)
    throw invalidScrypt(": error:030000AC:digital envelope routines::memory limit exceeded");
  return () => derive("scrypt", { n, r, p, length }, secret, salting);
});

export const [hkdfSync, hkdf] = bothForms((digest, key, salt, info, length) => {
  expectType(digest, "digest", "string");
  const secret = secretBytes(key, "ikm");
  const [salting, context] = [bytesArgument(salt, "salt"), bytesArgument(info, "info")];
  expectInteger(length, "length", 0, LARGEST_INT32);
  if (context.length > HKDF_LONGEST_INFO)
    throw outOfRange("info", `no more than ${HKDF_LONGEST_INFO} bytes`, context.length);
  const algorithm = fixedDigest(digest);
  if (length > HKDF_MOST_BLOCKS * algorithm.size)
    throw codedError(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
  return () => {
    const extracted = new KeyedHasher(algorithm, salting).update(secret).digest();
    /** @type {Uint8Array[]} */
    const blocks = [];
    while (blocks.length * algorithm.size < length) {
      const input = [blocks.at(-1) ?? NO_BYTES, context, Uint8Array.of(blocks.length + 1)];
      blocks.push(new KeyedHasher(algorithm, extracted).update(joinBytes(input)).digest());
    }
    return joinBytes(blocks, length).buffer;
  };
});
