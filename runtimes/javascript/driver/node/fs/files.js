// The operations on a file's contents.

import { expectInteger } from "../../errors/codes.js";
import { host } from "../../host.js";
import { bufferOrText } from "../buffer.js";
import { joinBytes } from "../encodings.js";
import { CURRENT, MAX_SAFE_INTEGER, checkedFd, dataOf, expectFlags, flagsOf } from "./arguments.js";
import { lenientPosition, optionsOf, readRange, smallModeOf } from "./arguments.js";
import { viewsOf, writeRange } from "./arguments.js";
import { constants } from "./constants.js";
import { LARGEST_READ, attempt, changes, close, fileOf, onName, open } from "./descriptors.js";
import { openStatOf, readAll, readSome, refusal, statOf } from "./descriptors.js";
import { systemError, withFile, writeAll } from "./descriptors.js";
import { optionalMode } from "./modes.js";
import { nameOf } from "./names.js";
import { warnOnce } from "./warnings.js";

/**
 * An operation checks its arguments, and gives the work to be done. The two are apart since, with
 * a callback, a wrong argument is thrown and a failure of the work is passed on.
 * @typedef {(...args: any[]) => () => any} Operation
 */

const COPY_CHUNK = 1024 * 1024;
const FAR_POSITION = 2 ** 32;

/** @param {number} fd @param {Uint8Array} bytes @param {number} position @returns {number} */
function readInto(fd, bytes, position) {
  // The host cannot seek past the largest file that its disk allows.
  if (position > FAR_POSITION && position >= openStatOf(fd).size) return 0;
  let filled = 0;
  while (filled < bytes.length) {
    const piece = readSome(fd, bytes.length - filled, position < 0 ? CURRENT : position + filled);
    bytes.set(piece, filled);
    filled += piece.length;
    // A pipe gives what it has, and another read would wait for more.
    if (piece.length < LARGEST_READ) break;
  }
  return filled;
}

/** @param {number} fd @param {number} length */
const cut = (fd, length) => attempt("ftruncate", () => host.truncate(fd, length));

/** @param {unknown} length */
const lengthOf = (length = 0) =>
  Math.max(expectInteger(length, "len", -MAX_SAFE_INTEGER, MAX_SAFE_INTEGER), 0);

/** @param {string} syscall @returns {Operation} */
const flushing = (syscall) => (fd) => {
  checkedFd(fd);
  return () => attempt(syscall, () => host.sync(fd));
};

/** @param {string} usualFlag @returns {Operation} */
const storing = (usualFlag) => (given, data, options) => {
  const { encoding, flag, mode, flush } = optionsOf(options);
  expectFlags({ flush: flush ?? undefined }, "flush");
  const [bytes, file] = [dataOf(data, encoding), fileOf(given)];
  const [flags, permissions] = [flagsOf(flag || usualFlag), optionalMode(mode)];
  /** @param {number} fd */
  function store(fd) {
    writeAll(fd, bytes);
    if (flush) flushing("fsync")(fd)();
    if (typeof file === "string") changes.notice?.(file, true);
  }
  return () => withFile(file, flags, store, permissions);
};

/** @param {number} source @param {number} target */
function copyContents(source, target) {
  let size = 0;
  for (let piece; (piece = readSome(source, COPY_CHUNK, size)).length > 0;)
    size += writeAll(target, piece, size);
  // Cut only now, so that copying a file onto itself leaves it whole.
  cut(target, size);
  const { permissions } = openStatOf(source);
  if (permissions !== openStatOf(target).permissions)
    attempt("fchmod", () => host.fchmod(target, permissions));
}

/** @param {string} from @param {string} to @param {number} mode The `COPYFILE_` bits. */
export function copyFile(from, to, mode) {
  const { O_WRONLY, O_CREAT, O_EXCL, COPYFILE_EXCL, COPYFILE_FICLONE_FORCE } = constants;
  if (mode & COPYFILE_FICLONE_FORCE)
    throw refusal("files cannot share their blocks here", "ENOTSUP", "copyfile", from, to);
  const flags = O_WRONLY | O_CREAT | (mode & COPYFILE_EXCL ? O_EXCL : 0);
  try {
    if (onName("stat", from, statOf).kind === "directory") throw systemError("EISDIR", "copyfile");
    withFile(from, "r", (source) => withFile(to, flags, (target) => copyContents(source, target)));
  } catch (error) {
    throw Object(error).syscall ? systemError(Object(error).code, "copyfile", from, to) : error;
  }
}

/** @type {Record<string, Operation>} */
export const fileOperations = {
  open(given, flags, mode) {
    const [name, bits, permissions] = [nameOf(given), flagsOf(flags), optionalMode(mode)];
    return () => open(name, bits, permissions);
  },

  close(fd) {
    checkedFd(fd);
    return () => close(fd);
  },

  read(fd, buffer, ...rest) {
    checkedFd(fd);
    const { bytes, position } = readRange(buffer, rest);
    return () => readInto(fd, bytes, position);
  },

  readv(fd, buffers, position) {
    checkedFd(fd);
    const views = viewsOf(buffers);
    return () => {
      const whole = new Uint8Array(views.reduce((total, view) => total + view.length, 0));
      const count = readInto(fd, whole, lenientPosition(position));
      let rest = whole.subarray(0, count);
      for (const view of views) {
        view.set(rest.subarray(0, view.length));
        rest = rest.subarray(view.length);
      }
      return count;
    };
  },

  write(fd, data, ...rest) {
    checkedFd(fd);
    const { bytes, position } = writeRange(data, rest);
    return () => writeAll(fd, bytes, position);
  },

  writev(fd, buffers, position) {
    checkedFd(fd);
    const views = viewsOf(buffers);
    return () => writeAll(fd, joinBytes(views), lenientPosition(position));
  },

  readFile(given, options) {
    const { encoding, flag } = optionsOf(options);
    const [file, flags] = [fileOf(given), flagsOf(flag)];
    return () => bufferOrText(withFile(file, flags, readAll), encoding);
  },

  writeFile: storing("w"),
  appendFile: storing("a"),

  copyFile(source, target, mode) {
    const [from, to, bits] = [nameOf(source, "src"), nameOf(target, "dest"), smallModeOf(mode)];
    return () => copyFile(from, to, bits);
  },

  ftruncate(fd, length) {
    checkedFd(fd);
    const size = lengthOf(length);
    return () => cut(fd, size);
  },

  truncate(given, length) {
    const [size, file] = [lengthOf(length), fileOf(given)];
    if (typeof given === "number") {
      const message =
        "Using fs.truncate with a file descriptor is deprecated. " +
        "Please use fs.ftruncate with a file descriptor instead.";
      warnOnce(message, "DEP0081");
    }
    return () => withFile(file, "r+", (fd) => cut(fd, size));
  },

  fsync: flushing("fsync"),
  fdatasync: flushing("fdatasync"),
};
