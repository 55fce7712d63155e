// The permissions that a file or a folder is given when it is made.

import { expectInteger, invalidValue } from "../../errors/codes.js";
import { host } from "../../host.js";

/** @param {any} mode A number, or its octal digits. */
export function modeOf(mode) {
  if (typeof mode !== "string") return expectInteger(mode, "mode", 0, 2 ** 32 - 1);
  if (/^[0-7]+$/.test(mode)) return parseInt(mode, 8);
  throw invalidValue("mode", mode, "must be a 32-bit unsigned integer or an octal string");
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

/**
 * Runs `make`, and gives `mode` to the file if that was what made it.
 * @template T
 * @param {string | Uint8Array} file
 * @param {unknown} mode
 * @param {() => T} make
 */
export function making(file, mode, make) {
  if (mode === undefined || mode === null) return make();
  const [wanted, isNew] = [modeOf(mode), isAbsent(file)];
  const result = make();
  if (isNew) {
    const { permissions } = JSON.parse(host.stat(file));
    // The host's own mask still holds: only those who may read the file may run it.
    const given = (permissions | ((permissions & 0o444) >> 2)) & wanted;
    if (given !== permissions) host.chmod(file, given);
  }
  return result;
}
