// What needs public keys. It fails by name when it is used.

import { invalidType, unavailable, unavailableFunctions } from "../../errors/codes.js";
import { notify } from "../../modules/registry.js";
import { asBuffer } from "../buffer.js";
import { bytesOf } from "../encodings.js";
import { BINARY, isBinary, opensslError } from "./arguments.js";
import { keyRecords } from "./key_records.js";

export const NO_PUBLIC_KEYS =
  "crypto has only secret keys here, as for HMAC (HS256) and AES. For RSA or elliptic curves, " +
  "install a package in plain JavaScript, such as jsrsasign or @noble/curves";

const ABSENT = `Certificate DiffieHellman DiffieHellmanGroup ECDH Sign Verify X509Certificate
  createDiffieHellman createDiffieHellmanGroup createECDH createSign createVerify diffieHellman
  generateKeyPair generateKeyPairSync getDiffieHellman privateDecrypt privateEncrypt publicDecrypt
  publicEncrypt sign verify`;

/**
 * Packages try these on a secret to learn that it is one, and so that fails as it does in Node.
 * @param {string} name
 */
const keyReader = (name) => (/** @type {any} */ key) => {
  const isData = typeof key === "string" || isBinary(key);
  if (!isData && (keyRecords.has(key) || Object(key) !== key))
    throw invalidType("key", `of type string or ${BINARY}`, key);
  if (isData && !asBuffer(bytesOf(key)).includes("-----BEGIN "))
    throw opensslError("1E08010C", "DECODER routines", "unsupported", "ERR_OSSL_UNSUPPORTED");
  const error = unavailable(`crypto.${name}`, NO_PUBLIC_KEYS);
  // They also catch this, and go on as if the key were a secret.
  notify(`${error.message}.`);
  throw error;
};

export const publicKeys = {
  ...unavailableFunctions("crypto", ABSENT, NO_PUBLIC_KEYS),
  createPrivateKey: keyReader("createPrivateKey"),
  createPublicKey: keyReader("createPublicKey"),
  /** @returns {string[]} */
  getCurves: () => [],
};
