// The ciphers by their names: `getCiphers` and `getCipherInfo`.

import { expectInteger, expectObject, invalidType } from "../../errors/codes.js";
import { LARGEST_INT32 } from "./arguments.js";

/**
 * @typedef {object} CipherKind
 * @property {string} name
 * @property {"aes" | "des" | "chacha20"} family
 * @property {string} mode
 * @property {number} nid OpenSSL's number for it.
 * @property {number} keyLength
 * @property {number} ivLength
 */

/** @type {[mode: string, ivLength: number, ...nids: number[]][]} For 128, 192 and 256 bits. */
const AES_MODES = [
  ["cbc", 16, 419, 423, 427],
  ["ccm", 12, 896, 899, 902],
  ["cfb", 16, 421, 425, 429],
  ["cfb1", 16, 650, 651, 652],
  ["cfb8", 16, 653, 654, 655],
  ["ctr", 16, 904, 905, 906],
  ["ecb", 0, 418, 422, 426],
  ["gcm", 12, 895, 898, 901],
  ["ocb", 12, 958, 959, 960],
  ["ofb", 16, 420, 424, 428],
  ["wrap", 8, 788, 789, 790],
  ["wrap-pad", 4, 897, 900, 903],
  ["xts", 16, 913, 0, 914],
];

/** @type {[names: string, mode: string, nid: number, keyLength: number, ivLength: number][]} */
const OTHERS = [
  ["chacha20", "ctr", 1019, 32, 16],
  ["chacha20-poly1305", "poly1305", 1018, 32, 12],
  ["des-ede des-ede-ecb", "ecb", 32, 16, 0],
  ["des-ede-cbc", "cbc", 43, 16, 8],
  ["des-ede-cfb", "cfb", 60, 16, 8],
  ["des-ede-ofb", "ofb", 62, 16, 8],
  ["des-ede3 des-ede3-ecb", "ecb", 33, 24, 0],
  ["des-ede3-cbc des3", "cbc", 44, 24, 8],
  ["des-ede3-cfb", "cfb", 61, 24, 8],
  ["des-ede3-cfb1", "cfb1", 658, 24, 8],
  ["des-ede3-cfb8", "cfb8", 659, 24, 8],
  ["des-ede3-ofb", "ofb", 63, 24, 8],
  ["id-smime-alg-CMS3DESwrap des3-wrap", "wrap", 246, 24, 0],
];

/** @type {Record<string, number[]>} The least and the most, where the IV has no one length. */
const IV_LENGTHS = { ccm: [7, 13], gcm: [1, 128], ocb: [1, 15] };

/** The first is the one that `getCipherInfo` gives. @param {number} bits @param {string} mode */
function aesNames(bits, mode) {
  const plain = `aes-${bits}-${mode}`;
  if (mode === "cbc") return [plain, `aes${bits}`];
  if (mode === "ccm" || mode === "gcm") return [`id-aes${bits}-${mode.toUpperCase()}`, plain];
  if (mode === "wrap") return [`id-aes${bits}-wrap`, `aes${bits}-wrap`];
  return [mode === "wrap-pad" ? `id-aes${bits}-${mode}` : plain];
}

/** @type {string[]} */
const NAMES = [];
/** @type {Map<string | number, CipherKind>} By each name in lower case, and by number. */
const KINDS = new Map();

/** @param {string[]} names @param {Omit<CipherKind, "name">} facts */
function add(names, facts) {
  NAMES.push(...names);
  const lowered = names.map((name) => name.toLowerCase());
  for (const key of [...lowered, facts.nid]) KINDS.set(key, { name: lowered[0], ...facts });
}

for (const [mode, ivLength, ...nids] of AES_MODES) {
  for (const [at, nid] of nids.entries()) {
    const bits = 128 + 64 * at;
    const keyLength = bits / (mode === "xts" ? 4 : 8);
    if (nid) add(aesNames(bits, mode), { family: "aes", mode, nid, keyLength, ivLength });
  }
}
for (const [names, mode, nid, keyLength, ivLength] of OTHERS) {
  const family = names.startsWith("chacha20") ? "chacha20" : "des";
  add(names.split(" "), { family, mode, nid, keyLength, ivLength });
}

export const getCiphers = () => NAMES.toSorted();

/** @param {string | number} key */
export const findCipher = (key) => KINDS.get(typeof key === "string" ? key.toLowerCase() : key);

/** @param {CipherKind} kind @param {number} length */
export function takesIvOf({ mode, ivLength }, length) {
  const [least, most] = IV_LENGTHS[mode] ?? [ivLength, ivLength];
  return length >= least && length <= most;
}

/** @param {CipherKind} kind */
function blockSizeOf({ family, mode }) {
  if (mode.startsWith("wrap")) return 8;
  if (!["cbc", "ecb", "ocb"].includes(mode)) return 1;
  return family === "des" ? 8 : 16;
}

/** @param {unknown} key @param {{ keyLength?: number, ivLength?: number }} [options] */
export function getCipherInfo(key, options = {}) {
  if (typeof key !== "string" && typeof key !== "number")
    throw invalidType("nameOrNid", "one of type string or number", key);
  expectObject(options, "options");
  for (const name of /** @type {const} */ (["keyLength", "ivLength"])) {
    if (options[name] !== undefined)
      expectInteger(options[name], `options.${name}`, -LARGEST_INT32 - 1, LARGEST_INT32);
  }
  const kind = findCipher(key);
  if (!kind) return undefined;
  const { keyLength = kind.keyLength, ivLength = kind.ivLength } = options;
  if (keyLength !== kind.keyLength || !takesIvOf(kind, ivLength)) return undefined;
  const isStream = kind.family === "chacha20";
  return {
    mode: isStream ? "stream" : kind.mode.replace(/\d|-pad/, ""),
    name: kind.name,
    nid: kind.nid,
    ...(!isStream && { blockSize: blockSizeOf(kind) }),
    ...(ivLength > 0 && { ivLength }),
    keyLength,
  };
}
