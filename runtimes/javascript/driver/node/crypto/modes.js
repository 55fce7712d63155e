// Ciphers that take their input in pieces of any size. The host does whole blocks, and keeps nothing.

import { call } from "../../services.js";
import { joinBytes } from "../encodings.js";
import { NO_BYTES, providerError } from "./arguments.js";

/**
 * @typedef {object} Setup
 * @property {"aes" | "des" | "chacha20"} family
 * @property {string} mode
 * @property {Uint8Array} key
 * @property {Uint8Array} iv
 * @property {boolean} encrypt
 * @property {number} [counterBits] In CTR mode, how many of the IV's last bits count.
 * @property {number} [tagLength]
 */

const BLOCK_SIZES = { aes: 16, des: 8, chacha20: 64 };

/** Gives the output, and the IV that follows the last whole block. @param {Setup} setup @param {Uint8Array} data */
export function runCipher({ family, mode, key, iv, encrypt, counterBits }, data) {
  const secrets = { key: key.toHex(), iv: iv.toHex() };
  const wanted = { cipher: family, mode, encrypt, counter_bits: counterBits, ...secrets };
  const { header, body } = call("cipher", wanted, data);
  return { output: body, iv: Uint8Array.fromHex(header) };
}

/** Each block on its own. @param {Uint8Array} key @param {Uint8Array} blocks */
export const aes = (key, blocks, encrypt = true) =>
  runCipher({ family: "aes", mode: "ecb", key, iv: NO_BYTES, encrypt }, blocks).output;

/** @param {Uint8Array} bytes @param {Uint8Array} mask */
export const xor = (bytes, mask) => bytes.map((byte, at) => byte ^ mask[at]);

/** Multiplies by two in the field of 128 bits. @param {Uint8Array} block Big-endian. */
export const doubled = (block) =>
  block.map((byte, at) => (byte << 1) ^ (at < 15 ? block[at + 1] >> 7 : (block[0] >> 7) * 0x87));

/** Holds the input that does not yet fill a block. */
export class Remainder {
  /** @type {Uint8Array} */
  bytes = NO_BYTES;

  /** @param {Uint8Array} data */
  joinedWith(data) {
    return this.bytes.length ? joinBytes([this.bytes, data]) : data;
  }

  /**
   * Gives the whole blocks of what is held and `data`, and holds the rest.
   * @param {Uint8Array} data
   * @param {number} size
   * @param {boolean} [holdsLast] Whether a block is held until more input follows it.
   */
  takeBlocks(data, size, holdsLast) {
    const all = this.joinedWith(data);
    const end = Math.max(0, all.length - (all.length % size || (holdsLast ? size : 0)));
    this.bytes = all.slice(end);
    return all.subarray(0, end);
  }
}

/** ECB and CBC, with the padding of PKCS #7. */
export class BlockMode {
  #setup;
  #remainder = new Remainder();
  isPadded = true;

  /** @param {Setup} setup */
  constructor(setup) {
    this.#setup = { ...setup };
  }

  /** @param {Uint8Array} blocks */
  #run(blocks) {
    const { output, iv } = runCipher(this.#setup, blocks);
    this.#setup.iv = iv;
    return output;
  }

  /** @param {Uint8Array} data */
  update(data) {
    const { family, encrypt } = this.#setup;
    const holdsLast = this.isPadded && !encrypt;
    return this.#run(this.#remainder.takeBlocks(data, BLOCK_SIZES[family], holdsLast));
  }

  final() {
    const [size, rest] = [BLOCK_SIZES[this.#setup.family], this.#remainder.bytes];
    if (this.isPadded && this.#setup.encrypt) {
      const missing = size - rest.length;
      return this.#run(joinBytes([rest, new Uint8Array(missing).fill(missing)]));
    }
    if (this.isPadded ? rest.length !== size : rest.length % size)
      throw providerError("1C80006B", "wrong final block length");
    const last = this.#run(rest);
    if (!this.isPadded) return last;
    const padding = last[size - 1];
    if (!padding || padding > size || last.subarray(-padding).some((byte) => byte !== padding))
      throw providerError("1C800064", "bad decrypt");
    return last.slice(0, -padding);
  }
}

/** CTR, CFB, OFB and ChaCha20, which give a byte for each byte. A begun block is done again. */
export class StreamMode {
  #setup;
  #remainder = new Remainder();

  /** @param {Setup} setup */
  constructor(setup) {
    this.#setup = { ...setup };
  }

  /** @param {Uint8Array} data */
  update(data) {
    const { family, mode } = this.#setup;
    const given = this.#remainder.bytes.length;
    const all = this.#remainder.joinedWith(data);
    const { output, iv } = runCipher(this.#setup, all);
    const size = mode === "cfb1" || mode === "cfb8" ? 1 : BLOCK_SIZES[family];
    this.#remainder.bytes = all.slice(all.length - (all.length % size));
    this.#setup.iv = iv;
    return given ? output.slice(given) : output;
  }

  final() {
    return NO_BYTES;
  }
}
