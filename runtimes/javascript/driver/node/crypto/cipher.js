// `Cipheriv` and `Decipheriv`, and the older classes that take a password.

import { codedError, expectType, invalidValue, unavailable } from "../../errors/codes.js";
import { asBuffer } from "../buffer.js";
import { exactEncoding, joinBytes } from "../encodings.js";
import { process } from "../process.js";
import { StringDecoder } from "../string_decoder.js";
import { NO_BYTES, areSame, bytesArgument, inputBytes } from "./arguments.js";
import { CcmMode, OcbMode, PolynomialMode, unsupportedState } from "./authenticated.js";
import { findCipher, takesIvOf } from "./cipher_table.js";
import { digestOf, fixedDigest } from "./digests.js";
import { invalidThis, secretBytes } from "./keys.js";
import { BlockMode, StreamMode } from "./modes.js";
import { transformClass } from "./transforms.js";
import { WholeMessageMode } from "./whole_messages.js";

/**
 * @typedef {object} State
 * @property {import("./modes.js").Setup} setup
 * @property {any} engine An object of the mode's class.
 * @property {boolean} [isFinished]
 * @property {Uint8Array} [tag] The one that was made, or the one that is expected.
 * @property {any} [decoder]
 */

/** @type {Record<string, new (setup: import("./modes.js").Setup) => object>} The rest are streams. */
const ENGINES = {
  ecb: BlockMode,
  cbc: BlockMode,
  gcm: PolynomialMode,
  poly1305: PolynomialMode,
  ccm: CcmMode,
  ocb: OcbMode,
  xts: WholeMessageMode,
  wrap: WholeMessageMode,
  "wrap-pad": WholeMessageMode,
};

const ANY_TAG_LENGTH = Array.from({ length: 16 }, (_, at) => at + 1);
/** @type {Record<string, number[] | undefined>} */
const TAG_LENGTHS = {
  gcm: [4, 8, 12, 13, 14, 15, 16],
  ccm: [4, 6, 8, 10, 12, 14, 16],
  ocb: ANY_TAG_LENGTH,
  poly1305: ANY_TAG_LENGTH,
};

/** @type {WeakMap<object, State>} */
const states = new WeakMap();

/** @param {object} cipher */
function stateOf(cipher) {
  const state = states.get(cipher);
  if (!state) throw invalidThis("Cipher");
  return state;
}

/** @param {string} [operation] */
function invalidState(operation) {
  const message = `Invalid state${operation ? ` for operation ${operation}` : ""}`;
  return codedError(Error, "ERR_CRYPTO_INVALID_STATE", message);
}

/** @param {string} message */
const invalidTag = (message) => codedError(TypeError, "ERR_CRYPTO_INVALID_AUTH_TAG", message);

/** @param {any} options @param {string} name @returns {number | undefined} */
function lengthOption(options, name) {
  const length = options?.[name] ?? undefined;
  if (length === undefined || length >>> 0 === length) return length;
  throw invalidValue(`options.${name}`, length);
}

/** @param {string} name */
function kindOf(name) {
  const kind = findCipher(name);
  if (kind) return kind;
  if (/^(aria|camellia|sm4)|-cbc-hmac-/i.test(name))
    throw unavailable(`The cipher ${name}`, "crypto.getCiphers() lists those that are");
  throw codedError(Error, "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
}

/** @param {string} name @param {Uint8Array} key @param {Uint8Array} iv @param {boolean} encrypt @param {unknown} options */
function start(name, key, iv, encrypt, options) {
  let tagLength = lengthOption(options, "authTagLength");
  const kind = kindOf(name);
  const { family, mode } = kind;
  if (!takesIvOf(kind, iv.length))
    throw codedError(TypeError, "ERR_CRYPTO_INVALID_IV", "Invalid initialization vector");
  if (mode === "poly1305") tagLength ??= 16;
  if (tagLength === undefined && (mode === "ccm" || mode === "ocb"))
    throw invalidTag(`authTagLength required for ${name}`);
  if (tagLength !== undefined && TAG_LENGTHS[mode]?.includes(tagLength) === false)
    throw invalidTag(`Invalid authentication tag length: ${tagLength}`);
  if (key.length !== kind.keyLength)
    throw codedError(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
  const setup = { family, mode, key: key.slice(), iv: iv.slice(), encrypt, tagLength };
  return { setup, engine: new (ENGINES[mode] ?? StreamMode)(setup) };
}

/** Text goes on from one call to the next, so it keeps one encoding. @param {State} state @param {Uint8Array} bytes @param {unknown} label */
function present(state, bytes, label) {
  if (!label || label === "buffer") return asBuffer(bytes);
  const { name } = exactEncoding(label);
  state.decoder ??= Reflect.construct(StringDecoder, [name]);
  if (state.decoder.encoding !== name)
    throw codedError(Error, "ERR_INTERNAL_ASSERTION", "Cannot change encoding");
  return state.isFinished
    ? state.decoder.end(asBuffer(bytes))
    : state.decoder.write(asBuffer(bytes));
}

/** @param {State} state */
const isAuthentic = ({ tag, engine }) => tag && areSame(tag, engine.tag.subarray(0, tag.length));

/** @param {any} cipher @param {() => unknown} work @param {(error?: unknown) => void} done */
function pushResult(cipher, work, done) {
  try {
    cipher.push(work());
  } catch (error) {
    return done(error);
  }
  return done();
}

const shared = {
  /** @param {unknown} data @param {unknown} [inputEncoding] @param {unknown} [outputEncoding] */
  update(data, inputEncoding, outputEncoding) {
    const [state, bytes] = [stateOf(this), inputBytes(data, inputEncoding)];
    if (state.isFinished) throw unsupportedState();
    const output = state.engine.update(bytes);
    // CCM knows by now whether the message is forged, and then gives none of it.
    const isForged = state.setup.mode === "ccm" && !state.setup.encrypt && !isAuthentic(state);
    return present(state, isForged ? NO_BYTES : output, outputEncoding);
  },

  /** @param {unknown} [outputEncoding] */
  final(outputEncoding) {
    const state = stateOf(this);
    if (state.isFinished) throw invalidState();
    state.isFinished = true;
    const { engine, setup } = state;
    const output = engine.final();
    if (engine.tag && setup.encrypt) state.tag = engine.tag.slice(0, setup.tagLength);
    if (engine.tag && !isAuthentic(state))
      throw new Error("Unsupported state or unable to authenticate data");
    return present(state, output, outputEncoding);
  },

  /** @param {unknown} [isPadded] */
  setAutoPadding(isPadded) {
    const { engine, isFinished } = stateOf(this);
    if (isFinished) throw invalidState("setAutoPadding");
    engine.isPadded = Boolean(isPadded);
    return this;
  },

  /** @param {unknown} data @param {any} [options] */
  setAAD(data, options) {
    const { engine, isFinished } = stateOf(this);
    const length = lengthOption(options, "plaintextLength");
    const bytes = bytesArgument(data, "aadbuf", options?.encoding);
    if (isFinished || !engine.associate?.(bytes, length)) throw invalidState("setAAD");
    return this;
  },

  /** @param {unknown} chunk @param {string} encoding @param {() => void} done */
  _transform(chunk, encoding, done) {
    pushResult(this, () => this.update(chunk, encoding), done);
  },

  /** @param {() => void} done */
  _flush(done) {
    pushResult(this, () => this.final(), done);
  },
};

const encrypting = {
  ...shared,
  getAuthTag() {
    const { tag } = stateOf(this);
    if (!tag) throw invalidState("getAuthTag");
    return asBuffer(tag.slice());
  },
};

const decrypting = {
  ...shared,
  /** @param {unknown} given @param {unknown} [encoding] */
  setAuthTag(given, encoding) {
    const [state, tag] = [stateOf(this), bytesArgument(given, "buffer", encoding)];
    const { mode, tagLength = tag.length } = state.setup;
    if (state.isFinished || state.tag || !state.engine.tag) throw invalidState("setAuthTag");
    if (tag.length !== tagLength || !TAG_LENGTHS[mode]?.includes(tagLength))
      throw invalidTag(`Invalid authentication tag length: ${tag.length}`);
    state.tag = tag.slice();
    return this;
  },
};

/** @param {boolean} encrypt @returns {(...args: any[]) => unknown} */
const withKey = (encrypt) => (cipher, name, key, iv, options) => {
  expectType(name, "cipher", "string");
  const secret = secretBytes(key, "key", options?.encoding);
  const first = iv === null ? NO_BYTES : bytesArgument(iv, "iv");
  states.set(cipher, start(name, secret, first, encrypt, options));
  return options;
};

/** The key and the IV are OpenSSL's `EVP_BytesToKey` of the password. @param {boolean} encrypt @returns {(...args: any[]) => unknown} */
const withPassword = (encrypt) => (cipher, name, password, options) => {
  expectType(name, "cipher", "string");
  const secret = bytesArgument(password, "password");
  lengthOption(options, "authTagLength");
  const { family, mode, keyLength, ivLength } = kindOf(name);
  /** @type {Uint8Array[]} */
  const digests = [];
  while (16 * digests.length < keyLength + ivLength)
    digests.push(digestOf(fixedDigest("md5"), joinBytes([...digests.slice(-1), secret])));
  const both = joinBytes(digests, keyLength + ivLength);
  if (encrypt && family === "aes" && ["ctr", "gcm", "ccm"].includes(mode))
    process.emitWarning(`Use Cipheriv for counter mode of ${name}`);
  const [key, iv] = [both.subarray(0, keyLength), both.subarray(keyLength)];
  states.set(cipher, start(name, key, iv, encrypt, options));
  return options;
};

export const Cipheriv = transformClass("Cipheriv", withKey(true), encrypting);
export const Decipheriv = transformClass("Decipheriv", withKey(false), decrypting);
export const Cipher = transformClass("Cipher", withPassword(true), encrypting);
export const Decipher = transformClass("Decipher", withPassword(false), decrypting);
