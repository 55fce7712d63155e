// What `stat` and `readdir` return.

import { constants } from "./descriptors.js";

/** @typedef {import("./descriptors.js").Status} Status */

const TYPES = {
  file: constants.S_IFREG,
  directory: constants.S_IFDIR,
  device: constants.S_IFCHR,
  link: constants.S_IFLNK,
  pipe: constants.S_IFIFO,
  other: 0,
};

class Entry {
  #kind;

  /** @param {Status["kind"]} kind */
  constructor(kind) {
    this.#kind = kind;
  }

  isFile() {
    return this.#kind === "file";
  }

  isDirectory() {
    return this.#kind === "directory";
  }

  isSymbolicLink() {
    return this.#kind === "link";
  }

  isCharacterDevice() {
    return this.#kind === "device";
  }

  isBlockDevice() {
    return false;
  }

  isFIFO() {
    return this.#kind === "pipe";
  }

  isSocket() {
    return false;
  }
}

export class Dirent extends Entry {
  /** @param {string | Uint8Array} name @param {string} folder @param {Status["kind"]} kind */
  constructor(name, folder, kind) {
    super(kind);
    this.name = name;
    this.parentPath = folder;
    this.path = folder;
  }
}

export class Stats extends Entry {
  /** @param {Status} status @param {{ bigint?: boolean }} [options] */
  constructor({ kind, size, permissions, device, inode, accessed, modified, created }, options) {
    super(kind);
    const numbers = {
      dev: device,
      mode: TYPES[kind] | permissions,
      nlink: 1,
      uid: 0,
      gid: 0,
      rdev: 0,
      blksize: 4096,
      ino: inode,
      size,
      blocks: Math.ceil(size / 512),
      atimeMs: accessed,
      mtimeMs: modified,
      ctimeMs: modified,
      birthtimeMs: created,
    };
    for (const [name, value] of Object.entries(numbers)) {
      Reflect.set(this, name, options?.bigint ? BigInt(Math.floor(value)) : value);
    }
    this.atime = new Date(Math.round(accessed));
    this.mtime = new Date(Math.round(modified));
    this.ctime = new Date(Math.round(modified));
    this.birthtime = new Date(Math.round(created));
  }
}
