// The synchronous operations on a file's contents.

import { expectInteger, invalidType } from "../../errors/codes.js";
import { host } from "../../host.js";
import { bufferOrText } from "../buffer.js";
import { bytesOf } from "../encodings.js";
import {
  LARGEST_READ,
  attempt,
  close,
  constants,
  linkStatOf,
  onName,
  open,
  optionsOf,
  readAll,
  readSome,
  statOf,
  systemError,
  withFile,
  writeAll,
} from "./descriptors.js";
import { modeOf } from "./modes.js";
import { nameOf } from "./names.js";
import { Stats } from "./stats.js";

const COPY_CHUNK = 1024 * 1024;

/** @param {unknown} position */
const positionOf = (position) =>
  typeof position === "number" || typeof position === "bigint" ? Number(position) : -1;

/** @param {unknown} fd */
const checked = (fd) => expectInteger(fd, "fd", 0, 2 ** 31 - 1);

/** @param {unknown} buffer @param {any[]} rest An offset, a length and a position, or options. */
function rangeOf(buffer, rest) {
  if (!ArrayBuffer.isView(buffer))
    throw invalidType("buffer", "an instance of Buffer, TypedArray, or DataView", buffer);
  const [first, second, third] = rest;
  const given =
    typeof first === "object" && first !== null
      ? first
      : { offset: first, length: second, position: third };
  const offset = expectInteger(given.offset ?? 0, "offset", 0, buffer.byteLength);
  const room = buffer.byteLength - offset;
  const length = expectInteger(given.length ?? room, "length", 0, room);
  return {
    bytes: bytesOf(buffer).subarray(offset, offset + length),
    position: positionOf(given.position),
  };
}

/** @param {unknown} file @param {unknown} data @param {unknown} options @param {string} usualFlag */
function store(file, data, options, usualFlag) {
  const { encoding, flag = usualFlag, mode } = optionsOf(options);
  const bytes = bytesOf(data, encoding);
  withFile(file, flag, (fd) => writeAll(fd, bytes), mode);
}

/** @param {any} time A Date, or seconds. */
const milliseconds = (time) => (time instanceof Date ? time.getTime() : Number(time) * 1000);

/** @param {string} syscall @param {typeof statOf} look */
const statter = (syscall, look) => (/** @type {unknown} */ name, /** @type {any} */ options) => {
  try {
    return new Stats(onName(syscall, nameOf(name), look), options);
  } catch (error) {
    if (options?.throwIfNoEntry === false && ["ENOENT", "ENOTDIR"].includes(Object(error).code))
      return undefined;
    throw error;
  }
};

export const fileOperations = {
  /** @param {unknown} name @param {string | number} [flags] @param {unknown} [mode] */
  open: (name, flags, mode) => open(name, flags ?? "r", mode),
  /** @param {number} fd */
  close: (fd) => close(checked(fd)),

  /** @param {number} fd @param {unknown} buffer @param {any[]} rest */
  read(fd, buffer, ...rest) {
    const { bytes, position } = rangeOf(buffer, rest);
    let filled = 0;
    while (filled < bytes.length) {
      const piece = readSome(
        checked(fd),
        bytes.length - filled,
        position < 0 ? position : position + filled,
      );
      bytes.set(piece, filled);
      filled += piece.length;
      // A pipe gives what it has, and another read would wait for more.
      if (piece.length < LARGEST_READ) break;
    }
    return filled;
  },

  /** @param {number} fd @param {unknown} data @param {any[]} rest */
  write(fd, data, ...rest) {
    if (typeof data === "string")
      return writeAll(checked(fd), bytesOf(data, rest[1]), positionOf(rest[0]));
    const { bytes, position } = rangeOf(data, rest);
    return writeAll(checked(fd), bytes, position);
  },

  /** @param {unknown} file @param {unknown} [options] */
  readFile(file, options) {
    const { encoding, flag = "r" } = optionsOf(options);
    return bufferOrText(withFile(file, flag, readAll), encoding);
  },

  /** @param {unknown} file @param {unknown} data @param {unknown} [options] */
  writeFile: (file, data, options) => store(file, data, options, "w"),
  /** @param {unknown} file @param {unknown} data @param {unknown} [options] */
  appendFile: (file, data, options) => store(file, data, options, "a"),

  /** @param {unknown} from @param {unknown} to */
  copyFile(from, to, mode = 0) {
    /** @param {number} source @param {number} target */
    function copy(source, target) {
      let size = 0;
      for (let piece; (piece = readSome(source, COPY_CHUNK, size)).length > 0;)
        size += writeAll(target, piece, size);
      // Cut only now, so that copying a file onto itself leaves it whole.
      fileOperations.ftruncate(target, size);
      const permissionsOf = (/** @type {number} */ fd) => JSON.parse(host.fstat(fd)).permissions;
      if (permissionsOf(source) !== permissionsOf(target))
        fileOperations.fchmod(target, permissionsOf(source));
    }
    const flags =
      constants.O_WRONLY |
      constants.O_CREAT |
      (mode & constants.COPYFILE_EXCL ? constants.O_EXCL : 0);
    try {
      if (onName("stat", nameOf(from), statOf).kind === "directory")
        throw systemError("EISDIR", "copyfile");
      withFile(from, "r", (source) => withFile(to, flags, (target) => copy(source, target)));
    } catch (error) {
      throw Object(error).syscall
        ? systemError(Object(error).code, "copyfile", nameOf(from), nameOf(to))
        : error;
    }
  },

  /** @param {number} fd */
  ftruncate: (fd, length = 0) =>
    attempt("ftruncate", () => host.truncate(checked(fd), Math.max(length, 0))),
  /** @param {unknown} name @returns {void} */
  truncate: (name, length = 0) =>
    withFile(name, "r+", (fd) => fileOperations.ftruncate(fd, length)),

  stat: statter("stat", statOf),
  lstat: statter("lstat", linkStatOf),
  /** @param {number} fd @param {any} [options] */
  fstat: (fd, options) =>
    new Stats(JSON.parse(attempt("fstat", () => host.fstat(checked(fd)))), options),

  /** @param {unknown} name */
  access: (name, mode = 0) =>
    onName("access", nameOf(name), (file) => host.access(file, mode ?? 0)),

  /** @param {unknown} name @param {unknown} mode */
  chmod: (name, mode) => onName("chmod", nameOf(name), (file) => host.chmod(file, modeOf(mode))),
  /** @param {number} fd @param {unknown} mode @returns {void} */
  fchmod: (fd, mode) => attempt("fchmod", () => host.fchmod(checked(fd), modeOf(mode))),

  /** @param {unknown} name @param {unknown} accessed @param {unknown} modified */
  utimes: (name, accessed, modified) =>
    onName("utime", nameOf(name), (file) =>
      host.utimes(file, milliseconds(accessed), milliseconds(modified)),
    ),

  /** @param {number} fd */
  fsync: (fd) => attempt("fsync", () => host.sync(checked(fd))),
  /** @param {number} fd */
  fdatasync: (fd) => attempt("fdatasync", () => host.sync(checked(fd))),
};
