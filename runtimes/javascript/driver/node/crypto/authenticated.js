// The modes that give a tag: GCM, ChaCha20-Poly1305, CCM and OCB. Each has its `tag` after `final`.

import { codedError } from "../../errors/codes.js";
import { callForHeader } from "../../services.js";
import { joinBytes } from "../encodings.js";
import { NO_BYTES, providerError } from "./arguments.js";
import { Remainder, StreamMode, aes, doubled, runCipher, xor } from "./modes.js";

/** @typedef {import("./modes.js").Setup} Setup */

const BLOCK = 16;
const ZEROS = new Uint8Array(BLOCK);

export const unsupportedState = () => new Error("Trying to add data in unsupported state");

/** @param {number} number @param {number} length */
export const bigEndian = (number, length) =>
  Uint8Array.fromHex(number.toString(16).padStart(2 * length, "0"));

/** @param {Uint8Array} bytes @param {number} [size] */
export const zeroPadded = (bytes, size = BLOCK) =>
  joinBytes([bytes], Math.ceil(bytes.length / size) * size);

/** GHASH or Poly1305 under way. */
class Polynomial {
  #service;
  #key;
  #state = "";
  #remainder = new Remainder();

  /** @param {string} service @param {Uint8Array} key The point, and then the mask of the tag. */
  constructor(service, key) {
    this.#service = service;
    this.#key = key.toHex();
  }

  /** @param {Uint8Array} blocks */
  #send(blocks) {
    const answer = callForHeader(this.#service, { key: this.#key, state: this.#state }, blocks);
    this.#state = answer.state;
    return Uint8Array.fromHex(answer.tag);
  }

  /** @param {Uint8Array} data */
  update(data) {
    this.#send(this.#remainder.takeBlocks(data, BLOCK));
    return this;
  }

  /** Fills the last block with zeros, adds `after`, and gives the tag so far. @param {Uint8Array} after */
  closeWith(after) {
    const rest = zeroPadded(this.#remainder.bytes);
    this.#remainder = new Remainder();
    return this.#send(joinBytes([rest, after]));
  }
}

/** @param {number[]} counts Of bytes. */
const ghashLengths = (...counts) => joinBytes(counts.map((count) => bigEndian(8 * count, 8)));

/** @param {Setup} setup */
function startGcm(setup) {
  const { key, iv } = setup;
  const point = aes(key, ZEROS);
  const first =
    iv.length === 12
      ? joinBytes([iv, bigEndian(1, 4)])
      : new Polynomial("ghash", joinBytes([point, ZEROS]))
          .update(iv)
          .closeWith(ghashLengths(0, iv.length));
  const stream = new StreamMode({ ...setup, mode: "ctr", iv: first, counterBits: 32 });
  const polynomial = new Polynomial("ghash", joinBytes([point, stream.update(ZEROS)]));
  return { stream, polynomial, lengths: ghashLengths };
}

/** @param {Setup} setup */
function startPoly1305(setup) {
  const iv = joinBytes([bigEndian(0, 4), setup.iv]);
  const stream = new StreamMode({ ...setup, mode: "ctr", iv });
  const polynomial = new Polynomial("poly1305", stream.update(new Uint8Array(64)).slice(0, 32));
  /** @param {number[]} counts */
  const lengths = (...counts) => joinBytes(counts.map((count) => bigEndian(count, 8).toReversed()));
  return { stream, polynomial, lengths };
}

/** GCM and ChaCha20-Poly1305: a stream, and a polynomial of the associated data and the ciphertext. */
export class PolynomialMode {
  #parts;
  #encrypt;
  #associated = 0;
  #length = 0;
  /** @type {Uint8Array} */
  tag = NO_BYTES;

  /** @param {Setup} setup */
  constructor(setup) {
    this.#parts = setup.mode === "gcm" ? startGcm(setup) : startPoly1305(setup);
    this.#encrypt = setup.encrypt;
  }

  /** Gives whether it came in time. @param {Uint8Array} data */
  associate(data) {
    if (this.#length > 0) return false;
    this.#parts.polynomial.update(data);
    this.#associated += data.length;
    return true;
  }

  /** @param {Uint8Array} data */
  update(data) {
    const { stream, polynomial } = this.#parts;
    const output = stream.update(data);
    if (this.#length === 0 && data.length > 0) polynomial.closeWith(NO_BYTES);
    polynomial.update(this.#encrypt ? output : data);
    this.#length += data.length;
    return output;
  }

  final() {
    const { polynomial, lengths } = this.#parts;
    this.tag = polynomial.closeWith(lengths(this.#associated, this.#length));
    return NO_BYTES;
  }
}

/** CCM, after RFC 3610. As in OpenSSL, the whole message comes in one `update`. */
export class CcmMode {
  #setup;
  /** @type {Uint8Array} */
  #associated = NO_BYTES;
  /** @type {number | undefined} */
  #announced;
  /** @type {Uint8Array} */
  tag = NO_BYTES;

  /** @param {Setup} setup */
  constructor(setup) {
    this.#setup = setup;
  }

  /** @param {number} length */
  #expectToFit(length) {
    if (length >= 256 ** (15 - this.#setup.iv.length))
      throw codedError(RangeError, "ERR_CRYPTO_INVALID_MESSAGELEN", "Invalid message length");
  }

  /** @param {Uint8Array} data @param {number} [length] Of the message. */
  associate(data, length) {
    const message = "options.plaintextLength required for CCM mode with AAD";
    if (length === undefined) throw codedError(TypeError, "ERR_MISSING_ARGS", message);
    this.#expectToFit(length);
    if (this.tag.length || this.#associated.length) return false;
    [this.#associated, this.#announced] = [data.slice(), length];
    return true;
  }

  /** @param {Uint8Array} plaintext */
  #authenticate(plaintext) {
    const { iv, tagLength = BLOCK } = this.#setup;
    const { length } = this.#associated;
    const flags = (length ? 64 : 0) | ((tagLength - 2) << 2) | (14 - iv.length);
    const count = length < 0xff00 ? bigEndian(length, 2) : bigEndian(0xfffe * 2 ** 32 + length, 6);
    const blocks = [
      joinBytes([Uint8Array.of(flags), iv, bigEndian(plaintext.length, 15 - iv.length)]),
      length ? joinBytes([count, this.#associated]) : NO_BYTES,
      plaintext,
    ].map((part) => zeroPadded(part));
    const chain = { ...this.#setup, mode: "cbc", iv: ZEROS, encrypt: true };
    return runCipher(chain, joinBytes(blocks)).iv;
  }

  /** @param {Uint8Array} data */
  update(data) {
    this.#expectToFit(data.length);
    if (this.tag.length || data.length !== (this.#announced ?? data.length))
      throw unsupportedState();
    const { iv, encrypt } = this.#setup;
    const first = joinBytes([Uint8Array.of(14 - iv.length), iv], BLOCK);
    const stream = new StreamMode({ ...this.#setup, mode: "ctr", iv: first });
    const [mask, output] = [stream.update(ZEROS), stream.update(data)];
    this.tag = xor(this.#authenticate(encrypt ? data : output), mask);
    return output;
  }

  final() {
    if (!this.tag.length && this.#setup.encrypt) throw providerError("1C800077", "tag not set");
    return NO_BYTES;
  }
}

/** @param {Uint8Array} bytes Less than a block. */
const withEndMark = (bytes) => joinBytes([bytes, Uint8Array.of(0x80)], BLOCK);

/** @param {Uint8Array} blocks @param {Uint8Array} start */
function sumOf(blocks, start) {
  const sum = start.slice();
  for (let at = 0; at < blocks.length; at++) sum[at % BLOCK] ^= blocks[at];
  return sum;
}

/** The masks of OCB's blocks, one after another. */
class Offsets {
  #count = 0;
  #steps;

  /** @param {Uint8Array} last The offset before the first block. @param {Uint8Array} firstStep */
  constructor(last, firstStep) {
    this.last = last;
    this.#steps = [firstStep];
  }

  /** @param {number} length Whole blocks. */
  next(length) {
    const masks = new Uint8Array(length);
    for (let at = 0; at < length; at += BLOCK) {
      this.#count++;
      const trailingZeros = 31 - Math.clz32(this.#count & -this.#count);
      this.#steps[trailingZeros] ??= doubled(this.#steps[trailingZeros - 1]);
      this.last = xor(this.last, this.#steps[trailingZeros]);
      masks.set(this.last, at);
    }
    return masks;
  }
}

/** OCB, after RFC 7253. */
export class OcbMode {
  #setup;
  /** The RFC's `L_*`, from which every other step comes by doubling. */
  #star;
  #offsets;
  #remainder = new Remainder();
  /** @type {Uint8Array} */
  #checksum = ZEROS;
  /** @type {Uint8Array} */
  #associated = NO_BYTES;
  /** @type {Uint8Array} */
  tag = NO_BYTES;

  /** @param {Setup} setup */
  constructor(setup) {
    const { key, iv, tagLength = BLOCK } = (this.#setup = setup);
    const nonce = joinBytes([bigEndian(1, BLOCK - iv.length), iv]);
    const shift = nonce[15] & 63;
    nonce[0] |= (tagLength % BLOCK) << 4;
    nonce[15] -= shift;
    const top = aes(key, nonce);
    const stretch = joinBytes([top, xor(top.subarray(0, 8), top.subarray(1))]).subarray(shift >> 3);
    const first = ZEROS.map((_, at) => ((stretch[at] << 8) | stretch[at + 1]) >> (8 - (shift & 7)));
    this.#star = aes(key, ZEROS);
    this.#offsets = new Offsets(first, doubled(doubled(this.#star)));
  }

  /** @param {Uint8Array} data */
  associate(data) {
    this.#associated = joinBytes([this.#associated, data]);
    return true;
  }

  /** @param {Uint8Array} data */
  update(data) {
    const { key, encrypt } = this.#setup;
    const blocks = this.#remainder.takeBlocks(data, BLOCK);
    const masks = this.#offsets.next(blocks.length);
    const output = xor(aes(key, xor(blocks, masks), encrypt), masks);
    this.#checksum = sumOf(encrypt ? blocks : output, this.#checksum);
    return output;
  }

  #hashOfAssociated() {
    const [offsets, rest] = [new Offsets(ZEROS, doubled(doubled(this.#star))), new Remainder()];
    const blocks = rest.takeBlocks(this.#associated, BLOCK);
    const masked = [xor(blocks, offsets.next(blocks.length))];
    if (rest.bytes.length) masked.push(xor(withEndMark(rest.bytes), xor(offsets.last, this.#star)));
    return sumOf(aes(this.#setup.key, joinBytes(masked)), ZEROS);
  }

  final() {
    const { key, encrypt } = this.#setup;
    const rest = this.#remainder.bytes;
    const offset = rest.length ? xor(this.#offsets.last, this.#star) : this.#offsets.last;
    const output = xor(rest, aes(key, offset));
    const end = rest.length ? withEndMark(encrypt ? rest : output) : ZEROS;
    const sum = sumOf(joinBytes([end, offset, doubled(this.#star)]), this.#checksum);
    this.tag = xor(aes(key, sum), this.#hashOfAssociated());
    return output;
  }
}
