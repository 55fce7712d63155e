// The Web Crypto API, for secret keys: the global `crypto` and its `subtle`.

import { codedError, illegalConstructor } from "../../errors/codes.js";
import { afterIo } from "../../loop.js";
import { tagClasses } from "../../properties.js";
import { domException } from "../../web/events.js";
import { asBuffer } from "../buffer.js";
import { bytesOf } from "../encodings.js";
import { areSame, arrayBufferOf } from "./arguments.js";
import { CryptoKey, invalidThis, recordOf } from "./keys.js";
import { drawBytes, randomFillSync, randomUUID } from "./random.js";
import { algorithmFor, binary, dataError, operationError, parametersOf } from "./web_algorithms.js";
import { expectKey, exportKey, importKey } from "./web_keys.js";

const MOST_RANDOM_BYTES = 65536;

/** @param {string} message */
const accessError = (message) => domException(message, "InvalidAccessError");

/** @param {string} usage @param {unknown} given @param {unknown} key @param {unknown} data */
function cipher(usage, given, key, data) {
  const kind = algorithmFor(given, "cipher");
  const { secret, algorithm, usages } = expectKey(key, "key");
  if (algorithm.name !== kind.name || !usages.includes(usage))
    throw accessError("The requested operation is not valid for the provided key");
  const encrypt = usage === "encrypt" || usage === "wrapKey";
  return arrayBufferOf(kind.cipher(parametersOf(given), secret, binary(data, "data"), encrypt));
}

/** @param {string} usage @param {unknown} given @param {unknown} key @param {unknown} data */
function sign(usage, given, key, data) {
  const kind = algorithmFor(given, "sign");
  const { secret, algorithm, usages } = expectKey(key, "key");
  if (algorithm.name !== kind.name || !usages.includes(usage))
    throw accessError(`Unable to use this key to ${usage}`);
  return kind.sign(algorithm, secret, binary(data, "data"));
}

/** @param {string} usage @param {unknown} given @param {unknown} key @param {any} bits */
function derive(usage, given, key, bits) {
  const kind = algorithmFor(given, "derive");
  const { secret, algorithm, usages } = expectKey(key, "baseKey");
  if (!usages.includes(usage)) throw accessError(`baseKey does not have ${usage} usage`);
  if (algorithm.name !== kind.name) throw accessError("Key algorithm mismatch");
  if (bits === null || bits === undefined) throw operationError("length cannot be null");
  if (bits % 8 !== 0) throw operationError("length must be a multiple of 8");
  return arrayBufferOf(bytesOf(kind.derive(parametersOf(given), secret, bits / 8)));
}

/** @param {unknown} given */
const keyBitsOf = (given) => algorithmFor(given, "keyBits").keyBits(parametersOf(given));

/** @type {Record<string, (...args: any[]) => unknown>} Each needs all the arguments that it names. */
const OPERATIONS = {
  encrypt: (given, key, data) => cipher("encrypt", given, key, data),
  decrypt: (given, key, data) => cipher("decrypt", given, key, data),
  sign: (given, key, data) => arrayBufferOf(sign("sign", given, key, data)),
  verify: (given, key, signature, data) =>
    areSame(binary(signature, "signature"), sign("verify", given, key, data)),
  digest: (given, data) =>
    arrayBufferOf(algorithmFor(given, "digest").digest(binary(data, "data"))),
  generateKey(given, extractable, usages) {
    const secret = drawBytes(keyBitsOf(given) / 8);
    if (usages?.length === 0)
      throw domException("Usages cannot be empty when creating a key.", "SyntaxError");
    const key = importKey("raw", secret, given, extractable, usages);
    // Node lists the length of a generated key before its hash.
    const record = recordOf(key, "CryptoKey");
    record.algorithm = { name: record.algorithm.name, length: 0, ...record.algorithm };
    return key;
  },
  deriveKey(given, key, wanted, extractable, usages) {
    const secret = derive("deriveKey", given, key, keyBitsOf(wanted));
    return importKey("raw", secret, wanted, extractable, usages);
  },
  deriveBits: (given, key, bits = null) => derive("deriveBits", given, key, bits),
  importKey,
  exportKey,
  wrapKey(format, key, wrappingKey, given) {
    let data = exportKey(format, key);
    if (format === "jwk") {
      const text = JSON.stringify(data);
      const unit = algorithmFor(given, "cipher").name === "AES-KW" ? 8 : 1;
      data = arrayBufferOf(bytesOf(text.padEnd(Math.ceil(text.length / unit) * unit)));
    }
    return cipher("wrapKey", given, wrappingKey, data);
  },
  unwrapKey(format, wrapped, unwrappingKey, given, wanted, extractable, usages) {
    let data = cipher("unwrapKey", given, unwrappingKey, wrapped);
    try {
      if (format === "jwk") data = JSON.parse(asBuffer(bytesOf(data)).toString());
    } catch {
      throw dataError("Invalid wrapped JWK key");
    }
    return importKey(format, data, wanted, extractable, usages);
  },
};

export class SubtleCrypto {
  constructor() {
    throw illegalConstructor();
  }
}

const subtle = Object.create(SubtleCrypto.prototype);

for (const [name, operation] of Object.entries(OPERATIONS)) {
  Object.assign(SubtleCrypto.prototype, {
    /** @param {unknown[]} args */
    async [name](...args) {
      if (this !== subtle) throw invalidThis("SubtleCrypto");
      if (args.length < operation.length) {
        const counts = `${operation.length} arguments required, but only ${args.length} present`;
        const message = `Failed to execute '${name}' on 'SubtleCrypto': ${counts}.`;
        throw codedError(TypeError, "ERR_MISSING_ARGS", message);
      }
      const result = operation(...args);
      // Node does all but this on another thread.
      if (!name.endsWith("portKey")) await new Promise((resolve) => afterIo(() => resolve(null)));
      return result;
    },
  });
}

/** @param {unknown} receiver */
function expectCrypto(receiver) {
  if (receiver !== webcrypto) throw invalidThis("Crypto");
}

export class Crypto {
  constructor() {
    throw illegalConstructor();
  }

  get subtle() {
    expectCrypto(this);
    return subtle;
  }

  /** @param {any} target */
  getRandomValues(target) {
    expectCrypto(this);
    if (!ArrayBuffer.isView(target) || !/int/i.test(Object(target)[Symbol.toStringTag])) {
      const message = "The data argument must be an integer-type TypedArray";
      throw domException(message, "TypeMismatchError");
    }
    if (target.byteLength > MOST_RANDOM_BYTES)
      throw domException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
    return randomFillSync(target);
  }

  randomUUID() {
    expectCrypto(this);
    return randomUUID();
  }
}

Object.assign(Crypto.prototype, { CryptoKey });
tagClasses([Crypto, SubtleCrypto]);

/** @type {Crypto} */
const webcrypto = Object.create(Crypto.prototype);

export { CryptoKey, webcrypto as crypto };
