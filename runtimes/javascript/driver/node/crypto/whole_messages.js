// The modes in which each `update` is a message of its own: key wrapping and XTS.

import { joinBytes } from "../encodings.js";
import { NO_BYTES, areSame, providerError } from "./arguments.js";
import { bigEndian, unsupportedState, zeroPadded } from "./authenticated.js";
import { digestOf, fixedDigest } from "./digests.js";
import { aes, doubled, runCipher, xor } from "./modes.js";
import { drawBytes } from "./random.js";

/**
 * @typedef {import("./modes.js").Setup} Setup
 * @typedef {(setup: Setup, data: Uint8Array) => Uint8Array | false} Convert Gives false for bad input.
 */

const DES_WRAP_IV = Uint8Array.fromHex("4adda22c79e82105");

/** The rounds of RFC 3394, over a check value and the 8-byte blocks after it. @param {Setup} setup @param {Uint8Array} input */
function wrapRounds({ key, encrypt }, input) {
  if (input.length === 16) return aes(key, input, encrypt);
  const [data, count] = [input.slice(), input.length / 8 - 1];
  for (let done = 0; done < 6 * count; done++) {
    const step = encrypt ? done + 1 : 6 * count - done;
    const at = 8 + 8 * ((step - 1) % count);
    const addStep = () => data.set(xor(data.subarray(0, 8), bigEndian(step, 8)));
    if (!encrypt) addStep();
    const block = aes(key, joinBytes([data.subarray(0, 8), data.subarray(at, at + 8)]), encrypt);
    data.set(block.subarray(0, 8));
    data.set(block.subarray(8), at);
    if (encrypt) addStep();
  }
  return data;
}

/** @type {Convert} RFC 3394. */
export function wrap(setup, data) {
  if (data.length % 8 || data.length < (setup.encrypt ? 16 : 24)) return false;
  if (setup.encrypt) return wrapRounds(setup, joinBytes([setup.iv, data]));
  const opened = wrapRounds(setup, data);
  return areSame(opened.subarray(0, 8), setup.iv) && opened.slice(8);
}

/** @type {Convert} RFC 5649. */
function wrapPadded(setup, data) {
  /** @param {Uint8Array} plain */
  const framed = (plain) => joinBytes([setup.iv, bigEndian(plain.length, 4), zeroPadded(plain, 8)]);
  if (setup.encrypt) return wrapRounds(setup, framed(data));
  if (data.length % 8 || data.length < 16) return false;
  const opened = wrapRounds(setup, data);
  const plain = opened.slice(8, 8 + parseInt(opened.subarray(4, 8).toHex(), 16));
  return areSame(opened, framed(plain)) && plain;
}

/** @type {Convert} RFC 3217. */
function wrapWithDes(setup, data) {
  /** @param {Uint8Array} iv @param {Uint8Array} blocks */
  const cbc = (iv, blocks) => runCipher({ ...setup, mode: "cbc", iv }, blocks).output;
  /** @param {Uint8Array} plain */
  const checked = (plain) => joinBytes([plain, digestOf(fixedDigest("sha1"), plain).slice(0, 8)]);
  if (data.length % 8 || (!setup.encrypt && data.length < 24)) return false;
  if (setup.encrypt) {
    const iv = drawBytes(8);
    return cbc(DES_WRAP_IV, joinBytes([iv, cbc(iv, checked(data))]).toReversed());
  }
  const inner = cbc(DES_WRAP_IV, data).toReversed();
  const opened = cbc(inner.subarray(0, 8), inner.subarray(8));
  return areSame(opened, checked(opened.subarray(0, -8))) && opened.slice(0, -8);
}

/** @type {Convert} IEEE 1619. */
function xts({ key, iv, encrypt }, data) {
  if (data.length < 16) return false;
  const [half, extra] = [key.length / 2, data.length % 16];
  /** @param {Uint8Array} blocks @param {Uint8Array} masks */
  const run = (blocks, masks) =>
    xor(aes(key.subarray(0, half), xor(blocks, masks), encrypt), masks);
  const tweaks = zeroPadded(data);
  let tweak = aes(key.subarray(half), iv);
  for (let at = 0; at < tweaks.length; at += 16) {
    tweaks.set(tweak, at);
    tweak = doubled(tweak.toReversed()).toReversed();
  }
  if (!extra) return run(data, tweaks);
  // A short last block borrows the end of the one before it.
  const last = tweaks.length - 32;
  const pair = [tweaks.subarray(last, -16), tweaks.subarray(-16)];
  const [early, late] = encrypt ? pair : pair.toReversed();
  const borrowed = run(data.subarray(last, last + 16), early);
  return joinBytes([
    run(data.subarray(0, last), tweaks),
    run(joinBytes([data.subarray(-extra), borrowed.subarray(extra)]), late),
    borrowed.subarray(0, extra),
  ]);
}

export class WholeMessageMode {
  #setup;

  /** @param {Setup} setup */
  constructor(setup) {
    const { mode, key, encrypt } = (this.#setup = setup);
    const half = key.length / 2;
    if (mode === "xts" && encrypt && areSame(key.subarray(0, half), key.subarray(half)))
      throw providerError("1C800095", "xts duplicated keys");
  }

  /** @param {Uint8Array} data */
  update(data) {
    const { family, mode } = this.#setup;
    const convert = family === "des" ? wrapWithDes : ({ xts, wrap }[mode] ?? wrapPadded);
    const output = data.length ? convert(this.#setup, data) : NO_BYTES;
    if (!output) throw unsupportedState();
    return output;
  }

  final() {
    return NO_BYTES;
  }
}
