// The permissions that a file or a folder is given when it is made.

import { expectInteger, invalidValue } from "../../errors/codes.js";
import { host } from "../../host.js";

/** @param {any} mode A number, or its octal digits. */
export function modeOf(mode, name = "mode") {
  if (typeof mode !== "string") return expectInteger(mode, name, 0, 2 ** 32 - 1);
  if (/^[0-7]+$/.test(mode)) return parseInt(mode, 8);
  throw invalidValue(name, mode, "must be a 32-bit unsigned integer or an octal string");
}

/** @param {string | Uint8Array} file */
function isAbsent(file) {
  try {
    host.stat(file);
    return false;
  } catch {
    return true;
  }
}

/** @param {unknown} mode May be left out. */
export const optionalMode = (mode) =>
  mode === undefined || mode === null ? undefined : modeOf(mode);

const USUAL_MASK = 0o022;
let mask = USUAL_MASK;

/** `process.umask`. @param {unknown} [given] */
export function umask(given) {
  const before = mask;
  if (given !== undefined) mask = modeOf(given, "mask") & 0o777;
  return before;
}

/**
 * Runs `make`, and gives `mode` to the file if that was what made it.
 * @template T
 * @param {string | Uint8Array} file
 * @param {number | undefined} mode
 * @param {number} usual What the mode is when none is given.
 * @param {() => T} make
 */
export function making(file, mode, usual, make) {
  if ((mode ?? usual) === usual && mask === USUAL_MASK) return make();
  const isNew = isAbsent(file);
  const result = make();
  if (isNew) {
    const { permissions } = JSON.parse(host.stat(file));
    // Until the program sets a mask, the host's own holds: only those who may read a file may run it.
    const allowed = mask === USUAL_MASK ? permissions | ((permissions & 0o444) >> 2) : 0o777;
    const given = (mode ?? usual) & allowed & ~mask;
    if (given !== permissions) host.chmod(file, given);
  }
  return result;
}
