// The functions of `util` that few programs call, most of them deprecated.

import { brandOf } from "../engine.js";
import { expectObject, expectSignal, expectType, outOfRange } from "../errors/codes.js";
import { format } from "../inspect/format.js";
import { AbortController } from "../web/events.js";
import { Buffer } from "./buffer.js";
import { console } from "./console.js";

/** Each error of libuv on Linux: its number, its name and its description. */
const SYSTEM_ERRORS = `7 E2BIG argument list too long, 13 EACCES permission denied,
  98 EADDRINUSE address already in use, 99 EADDRNOTAVAIL address not available,
  97 EAFNOSUPPORT address family not supported, 11 EAGAIN resource temporarily unavailable,
  3000 EAI_ADDRFAMILY address family not supported, 3001 EAI_AGAIN temporary failure,
  3002 EAI_BADFLAGS bad ai_flags value, 3013 EAI_BADHINTS invalid value for hints,
  3003 EAI_CANCELED request canceled, 3004 EAI_FAIL permanent failure,
  3005 EAI_FAMILY ai_family not supported, 3006 EAI_MEMORY out of memory,
  3007 EAI_NODATA no address, 3008 EAI_NONAME unknown node or service,
  3009 EAI_OVERFLOW argument buffer overflow, 3014 EAI_PROTOCOL resolved protocol is unknown,
  3010 EAI_SERVICE service not available for socket type,
  3011 EAI_SOCKTYPE socket type not supported, 114 EALREADY connection already in progress,
  9 EBADF bad file descriptor, 16 EBUSY resource busy or locked,
  125 ECANCELED operation canceled, 4080 ECHARSET invalid Unicode character,
  103 ECONNABORTED software caused connection abort, 111 ECONNREFUSED connection refused,
  104 ECONNRESET connection reset by peer, 89 EDESTADDRREQ destination address required,
  17 EEXIST file already exists, 14 EFAULT bad address in system call argument,
  27 EFBIG file too large, 113 EHOSTUNREACH host is unreachable,
  4 EINTR interrupted system call, 22 EINVAL invalid argument, 5 EIO i/o error,
  106 EISCONN socket is already connected, 21 EISDIR illegal operation on a directory,
  40 ELOOP too many symbolic links encountered, 24 EMFILE too many open files,
  90 EMSGSIZE message too long, 36 ENAMETOOLONG name too long, 100 ENETDOWN network is down,
  101 ENETUNREACH network is unreachable, 23 ENFILE file table overflow,
  105 ENOBUFS no buffer space available, 19 ENODEV no such device,
  2 ENOENT no such file or directory, 12 ENOMEM not enough memory,
  64 ENONET machine is not on the network, 92 ENOPROTOOPT protocol not available,
  28 ENOSPC no space left on device, 38 ENOSYS function not implemented,
  107 ENOTCONN socket is not connected, 20 ENOTDIR not a directory,
  39 ENOTEMPTY directory not empty, 88 ENOTSOCK socket operation on non-socket,
  95 ENOTSUP operation not supported on socket,
  75 EOVERFLOW value too large for defined data type, 1 EPERM operation not permitted,
  32 EPIPE broken pipe, 71 EPROTO protocol error, 93 EPROTONOSUPPORT protocol not supported,
  91 EPROTOTYPE protocol wrong type for socket, 34 ERANGE result too large,
  30 EROFS read-only file system, 108 ESHUTDOWN cannot send after transport endpoint shutdown,
  29 ESPIPE invalid seek, 3 ESRCH no such process, 110 ETIMEDOUT connection timed out,
  26 ETXTBSY text file is busy, 18 EXDEV cross-device link not permitted,
  4094 UNKNOWN unknown error, 4095 EOF end of file, 6 ENXIO no such device or address,
  31 EMLINK too many links, 112 EHOSTDOWN host is down, 121 EREMOTEIO remote I/O error,
  25 ENOTTY inappropriate ioctl for device, 4028 EFTYPE inappropriate file type or format,
  84 EILSEQ illegal byte sequence, 94 ESOCKTNOSUPPORT socket type not supported,
  61 ENODATA no data available, 49 EUNATCH protocol driver not attached`;

/** @returns {Map<number, string[]>} */
export function getSystemErrorMap() {
  const rows = SYSTEM_ERRORS.matchAll(/(\d+) (\w+) ([^,]+)/g);
  return new Map(Array.from(rows, ([, number, name, text]) => [-number, [name, text]]));
}

/** @param {number} number */
export function getSystemErrorName(number) {
  expectType(number, "err", "number");
  if (number >= 0 || !Number.isSafeInteger(number))
    throw outOfRange("err", "a negative integer", number);
  return getSystemErrorMap().get(number)?.[0] ?? `Unknown system error ${number}`;
}

/** @param {number} errno @param {string} syscall @param {string} [detail] */
export function _errnoException(errno, syscall, detail) {
  const code = getSystemErrorName(errno);
  return Object.assign(new Error(`${syscall} ${code}${detail ? ` ${detail}` : ""}`), {
    errno,
    code,
    syscall,
  });
}

/** @param {number} errno @param {string} syscall @param {string} [address] @param {number} [port] */
export function _exceptionWithHostPort(errno, syscall, address, port) {
  const error = _errnoException(errno, syscall, port ? `${address}:${port}` : address);
  return Object.assign(error, { address }, port ? { port } : {});
}

/** @param {any} signal @param {object} resource */
export async function aborted(signal, resource) {
  expectSignal(signal ?? null, "signal");
  if (typeof resource !== "function" && !Array.isArray(resource))
    expectObject(resource, "resource");
  if (!signal.aborted)
    await new Promise((resolve) => signal.addEventListener("abort", resolve, { once: true }));
}

// With only one thread, a signal has nowhere to be sent.
export const transferableAbortController = () => new AbortController();
/** @param {unknown} signal */
export function transferableAbortSignal(signal) {
  expectSignal(signal ?? null, "signal");
  return signal;
}

/** @param {unknown[]} values */
export function log(...values) {
  const time = new Date();
  const [, month] = time.toDateString().split(" ");
  console.log(
    "%s - %s",
    `${time.getDate()} ${month} ${time.toTimeString().slice(0, 8)}`,
    format(...values),
  );
}

/** @typedef {(value: unknown) => boolean} Test */

/** @param {string} type @returns {Test} */
const ofType = (type) => (value) => typeof value === type;

export const { isBuffer } = Buffer;
export const [isBoolean, isFunction, isNumber, isString, isSymbol, isUndefined] =
  "boolean function number string symbol undefined".split(" ").map(ofType);
/** @type {Test} */
export const isNull = (value) => value === null;
/** @type {Test} */
export const isNullOrUndefined = (value) => value === null || value === undefined;
/** @type {Test} */
export const isObject = (value) => typeof value === "object" && value !== null;
/** @type {Test} */
export const isPrimitive = (value) => Object(value) !== value;
/** @type {Test} */
export const isDate = (value) => brandOf(value) === "Date";
/** @type {Test} */
export const isRegExp = (value) => brandOf(value) === "RegExp";
/** @type {Test} */
export const isError = (value) => brandOf(value) === "Error" || value instanceof Error;

/** @param {object} target @param {unknown} source */
export const _extend = (target, source) =>
  isObject(source) ? Object.assign(target, source) : target;
