// What `stat`, `statfs` and `readdir` return. Packages make and extend these as they do Node's.

import { constants } from "./constants.js";

/** @typedef {import("./descriptors.js").Status} Status */

const BLOCK_SIZE = 4096;
const TYPE = Symbol("type");
const NUMBERS = "dev mode nlink uid gid rdev blksize ino size blocks".split(" ");
const TIMES = ["atime", "mtime", "ctime", "birthtime"];

/** Each method, with the host's word for its kind, its bits in a mode, and its type in a folder. */
const KINDS = /** @type {const} */ ([
  ["isDirectory", "directory", constants.S_IFDIR, constants.UV_DIRENT_DIR],
  ["isFile", "file", constants.S_IFREG, constants.UV_DIRENT_FILE],
  ["isBlockDevice", "", constants.S_IFBLK, constants.UV_DIRENT_BLOCK],
  ["isCharacterDevice", "device", constants.S_IFCHR, constants.UV_DIRENT_CHAR],
  ["isSymbolicLink", "link", constants.S_IFLNK, constants.UV_DIRENT_LINK],
  ["isFIFO", "pipe", constants.S_IFIFO, constants.UV_DIRENT_FIFO],
  ["isSocket", "", constants.S_IFSOCK, constants.UV_DIRENT_SOCKET],
]);
const BY_KIND = Object.fromEntries(KINDS.map(([, kind, bits, type]) => [kind, { bits, type }]));

export class Dirent {
  /** @param {string | Uint8Array} name @param {number} type @param {string} folder */
  constructor(name, type, folder) {
    this.name = name;
    this.parentPath = folder;
    this.path = folder;
    Reflect.set(this, TYPE, type);
  }
}

/** @param {string | Uint8Array} name @param {Status["kind"]} kind @param {string} folder */
export const direntOf = (name, kind, folder) => new Dirent(name, BY_KIND[kind]?.type ?? 0, folder);

/** @this {any} @param {number[]} values The numbers, and then the times in milliseconds. */
export function Stats(...values) {
  [this.dev, this.mode, this.nlink, this.uid, this.gid, this.rdev, this.blksize] = values;
  [this.ino, this.size, this.blocks, this.atimeMs, this.mtimeMs, this.ctimeMs, this.birthtimeMs] =
    values.slice(7);
  for (const time of TIMES) this[time] = new Date(Math.round(this[`${time}Ms`]));
}

class BigIntStats {
  /** @param {number[]} values As for `Stats`. @param {number[]} nanoseconds */
  constructor(values, nanoseconds) {
    /** @type {any} */
    const stats = this;
    const whole = values.map((value) => BigInt(Math.floor(value)));
    [...NUMBERS, ...TIMES.map((time) => `${time}Ms`)].forEach(
      (key, at) => (stats[key] = whole[at]),
    );
    TIMES.forEach((time, at) => {
      stats[`${time}Ns`] = stats[`${time}Ms`] * 1_000_000n + BigInt(nanoseconds[at]);
    });
    for (const time of TIMES) stats[time] = new Date(Number(stats[`${time}Ms`]));
  }
}

const statMethods = {};
Object.setPrototypeOf(Stats.prototype, statMethods);
Object.setPrototypeOf(BigIntStats.prototype, statMethods);
for (const [method, , bits, type] of KINDS) {
  Reflect.set(
    statMethods,
    method,
    /** @this {any} */ function () {
      return (Number(this.mode) & constants.S_IFMT) === bits;
    },
  );
  Object.defineProperty(Dirent.prototype, method, {
    value() {
      return this[TYPE] === type;
    },
    writable: true,
    configurable: true,
  });
}

/** @param {Status | undefined} status Without one, all is zero. @param {any} [options] @returns {any} */
export function statsOf(status, options) {
  let values = Array(NUMBERS.length + TIMES.length).fill(0);
  if (status) {
    const { kind, size, permissions, device, inode, links, accessed, modified, changed } = status;
    const mode = (BY_KIND[kind]?.bits ?? 0) | permissions;
    const blocks = Math.ceil(size / BLOCK_SIZE) * (BLOCK_SIZE / 512);
    values = [device, mode, links, 0, 0, 0, BLOCK_SIZE, inode, size, blocks];
    values.push(accessed, modified, changed, status.created);
  }
  if (options?.bigint) return new BigIntStats(values, status?.nanoseconds ?? [0, 0, 0, 0]);
  return Reflect.construct(Stats, values);
}

export class StatFs {
  /** @param {number[][]} amounts The bytes and files allowed, and those left. @param {any} [options] */
  constructor([[bytes, files], [freeBytes, ffree]], options) {
    const [blocks, bfree] = [bytes, freeBytes].map((size) => Math.floor(size / BLOCK_SIZE));
    const numbers = { type: 0, bsize: BLOCK_SIZE, blocks, bfree, bavail: bfree, files, ffree };
    for (const [name, value] of Object.entries(numbers))
      Reflect.set(this, name, options?.bigint ? BigInt(value) : value);
  }
}
