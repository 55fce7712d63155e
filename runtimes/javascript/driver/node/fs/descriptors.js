// The host's file calls, with Node's paths going in and Node's errors coming out.

import { codedError } from "../../errors/codes.js";
import { host } from "../../host.js";
import { defineHidden } from "../../properties.js";
import { encodingOf, joinBytes } from "../encodings.js";
import { CURRENT, checkedFd, flagsOf } from "./arguments.js";
import { constants } from "./constants.js";
import { making } from "./modes.js";
import { forHost, nameFromBytes, nameOf, shown } from "./names.js";

/**
 * @typedef {object} Status
 * @property {"file" | "directory" | "device" | "link" | "pipe" | "other"} kind
 * @property {number} size
 * @property {number} permissions
 * @property {number} device
 * @property {number} inode
 * @property {number} accessed
 * @property {number} modified
 * @property {number} changed
 * @property {number} created
 * @property {number[]} nanoseconds For each of those four times, those past its whole milliseconds.
 * @property {number} links
 */

export { constants };

/** While files are watched, `notice` is told of each name that is made, written or removed. */
export const changes = {
  notice: /** @type {((name: string, written?: boolean) => void) | undefined} */ (undefined),
};

export const CHUNK_SIZE = 64 * 1024;
export const LARGEST_READ = 16 * 1024 * 1024;

/** @type {Record<string, [number, string]>} */
const ERRORS = {
  EPERM: [1, "operation not permitted"],
  ENOENT: [2, "no such file or directory"],
  ESRCH: [3, "no such process"],
  EIO: [5, "i/o error"],
  E2BIG: [7, "argument list too long"],
  ENOEXEC: [8, "exec format error"],
  EBADF: [9, "bad file descriptor"],
  EAGAIN: [11, "resource temporarily unavailable"],
  ENOMEM: [12, "not enough memory"],
  EACCES: [13, "permission denied"],
  EBUSY: [16, "resource busy or locked"],
  EEXIST: [17, "file already exists"],
  EXDEV: [18, "cross-device link not permitted"],
  ENOTDIR: [20, "not a directory"],
  EISDIR: [21, "illegal operation on a directory"],
  EINVAL: [22, "invalid argument"],
  ENFILE: [23, "file table overflow"],
  EMFILE: [24, "too many open files"],
  EFBIG: [27, "file too large"],
  ENOSPC: [28, "no space left on device"],
  ESPIPE: [29, "invalid seek"],
  EROFS: [30, "read-only file system"],
  EPIPE: [32, "broken pipe"],
  ENAMETOOLONG: [36, "name too long"],
  ENOTEMPTY: [39, "directory not empty"],
  ELOOP: [40, "too many symbolic links encountered"],
  EILSEQ: [84, "illegal byte sequence"],
  ENOTSUP: [95, "operation not supported"],
  ENOBUFS: [105, "no buffer space available"],
  ETIMEDOUT: [110, "connection timed out"],
  EDQUOT: [122, "disk quota exceeded"],
};

/** @param {string} code @param {string} syscall @param {string[]} names */
export function systemError(code, syscall, ...names) {
  const [name, dest] = names.map((each) => shown(each));
  const [number, text] = ERRORS[code] ?? ERRORS.EIO;
  const where =
    (name === undefined ? "" : ` '${name}'`) + (dest === undefined ? "" : ` -> '${dest}'`);
  const error = Object.assign(new Error(`${code}: ${text}, ${syscall}${where}`), {
    errno: -number,
    code,
    syscall,
  });
  return Object.assign(error, name !== undefined && { path: name }, dest !== undefined && { dest });
}

/**
 * What the sandbox does not allow, with the code that packages fall back on, and the cause.
 * @param {string} why @param {string} code @param {string} syscall @param {string[]} names
 */
export function refusal(why, code, syscall, ...names) {
  const error = systemError(code, syscall, ...names);
  return Object.assign(new Error(`${error.message}: ${why}`), error);
}

/**
 * A failure that Node finds by itself, and words as if the system had.
 * @param {string} code @param {string} summary
 * @param {{ code: string, message: string, path: string, syscall: string }} given
 */
export function foundError(code, summary, given) {
  const { syscall } = given;
  const [errno, path] = [ERRORS[given.code][0], shown(given.path)];
  const info = { ...given, message: shown(given.message), path, errno };
  const message = `${summary}: ${syscall} returned ${given.code} (${info.message}) ${path}`;
  const error = defineHidden(codedError(Error, code, message), { name: "SystemError" });
  return Object.assign(error, { info, errno, syscall, path });
}

/**
 * A failure as Node words it outside `fs`, such as "write EPIPE".
 * @param {string} syscall @param {any} cause @returns {any}
 */
export function callError(syscall, cause) {
  const { code } = Object(cause);
  if (!Object.hasOwn(ERRORS, code)) return cause;
  return Object.assign(new Error(`${syscall} ${code}`), { errno: -ERRORS[code][0], code, syscall });
}

/**
 * Runs host calls, and words their failure as that of `syscall`.
 * @template T
 * @param {string} syscall
 * @param {() => T} action
 * @param {string[]} names
 */
export function attempt(syscall, action, ...names) {
  try {
    return action();
  } catch (error) {
    const { code, syscall: worded } = Object(error);
    throw !worded && /^E[A-Z]+$/.test(code) ? systemError(code, syscall, ...names) : error;
  }
}

/**
 * Runs a host call on a name that `nameOf` gave.
 * @template T
 * @param {string} syscall
 * @param {string} name
 * @param {(path: string | Uint8Array) => T} action
 */
export const onName = (syscall, name, action) =>
  attempt(syscall, () => action(forHost(name)), name);

/**
 * Runs `action` with the real path of something that must exist.
 * @template T
 * @param {string} syscall
 * @param {unknown} given
 * @param {(path: string) => T} action
 */
export const onPath = (syscall, given, action) =>
  onName(syscall, nameOf(given), (file) => action(nameFromBytes(host.realpath(file))));

/** @param {string | Uint8Array} file @returns {Status} */
export const statOf = (file) => JSON.parse(host.stat(file));

/** @param {string | Uint8Array} file @returns {Status} */
export const linkStatOf = (file) => JSON.parse(host.lstat(file));

/** @param {number} fd @returns {Status} */
export const openStatOf = (fd) => JSON.parse(attempt("fstat", () => host.fstat(fd)));

/** @param {string} folder */
export function list(folder, syscall = "scandir") {
  /** @type {[string, Status["kind"], string | null][]} */
  const entries = JSON.parse(onName(syscall, folder, host.readdir));
  return entries.map(([text, kind, bytes]) => ({
    name: bytes ? nameFromBytes(Uint8Array.fromHex(bytes)) : text,
    kind,
  }));
}

/** @param {string} name One that `nameOf` gave. @param {unknown} flags @param {number} [mode] */
export function open(name, flags, mode, by = host.open) {
  const bits = flagsOf(flags);
  if (!(bits & constants.O_CREAT)) return onName("open", name, (file) => by(file, bits));
  const fd = onName("open", name, (file) => making(file, mode, 0o666, () => by(file, bits)));
  changes.notice?.(name);
  return fd;
}

/** @param {number} fd */
export const close = (fd) => attempt("close", () => host.close(fd));

/** @type {Record<string, number>} */
const STANDARD = {
  __proto__: /** @type {any} */ (null),
  "/dev/stdin": 0,
  "/dev/stdout": 1,
  "/dev/stderr": 2,
};

/** @param {unknown} file @returns {number | string} Its descriptor, or else its name. */
export function fileOf(file) {
  if (typeof file === "number") return checkedFd(file);
  const name = nameOf(file);
  return STANDARD[name] ?? name;
}

/**
 * @template T
 * @param {number | string} file A descriptor, or a name that `nameOf` gave.
 * @param {unknown} flags
 * @param {(fd: number) => T} action
 * @param {number} [mode] For a file that this makes.
 */
export function withFile(file, flags, action, mode) {
  if (typeof file === "number") return action(file);
  const fd = open(file, flags, mode, host.borrow);
  try {
    return action(fd);
  } finally {
    close(fd);
  }
}

/** @param {number} fd @param {number} length */
export function readSome(fd, length, position = CURRENT) {
  return attempt("read", () => host.read(fd, Math.min(length, LARGEST_READ), position));
}

/** @param {number} fd */
export function readAll(fd) {
  const expected = fd > 2 ? openStatOf(fd).size : 0;
  if (expected >= 2 ** 31) {
    throw codedError(
      RangeError,
      "ERR_FS_FILE_TOO_LARGE",
      `File size (${expected}) is greater than 2 GiB`,
    );
  }
  const whole = new Uint8Array(expected);
  const beyond = [];
  let filled = 0;
  for (let piece; (piece = readSome(fd, expected - filled || CHUNK_SIZE)).length > 0;) {
    if (filled === expected) {
      beyond.push(piece);
    } else {
      whole.set(piece, filled);
      filled += piece.length;
    }
  }
  if (beyond.length > 0) return joinBytes([whole, ...beyond]);
  return filled === expected ? whole : whole.slice(0, filled);
}

/** @param {string} file */
export const readText = (file) => encodingOf().decode(withFile(fileOf(file), "r", readAll));

/** @param {number} fd @param {Uint8Array | string} data @returns {number} The bytes written. */
export const writeAll = (fd, data, position = CURRENT) =>
  attempt("write", () => host.write(fd, data, position));
