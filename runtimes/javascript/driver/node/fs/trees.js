// Making and removing whole trees.
//
// Each takes the steps that Node takes, in its order, since on a path such as `.` or `link/` the
// first error decides how much is done.

import { host } from "../../host.js";
import { linkStatOf, list, onName, statOf } from "./descriptors.js";
import { making } from "./modes.js";
import { forHost } from "./names.js";

/** @template T @param {() => T} action @returns {T | undefined} Nothing if the file is missing. */
export function ifPresent(action) {
  try {
    return action();
  } catch (error) {
    if (Object(error).code === "ENOENT") return undefined;
    throw error;
  }
}

/** @param {string | Uint8Array} folder @param {number} [mode] */
export const makeFolder = (folder, mode) => making(folder, mode, 0o777, () => host.mkdir(folder));

/**
 * @param {string} folder
 * @param {number | undefined} mode
 * @returns {string | undefined} The folder, unless it was there already.
 */
function makeIfAbsent(folder, mode) {
  try {
    makeFolder(forHost(folder), mode);
    return folder;
  } catch (error) {
    if (Object(error).code !== "EEXIST" || statOf(forHost(folder)).kind !== "directory")
      throw error;
    return undefined;
  }
}

/**
 * @param {string} folder
 * @param {number} [mode]
 * @returns {string | undefined} The first folder that it made.
 */
export function makeWithParents(folder, mode) {
  try {
    return makeIfAbsent(folder, mode);
  } catch (error) {
    const end = folder.lastIndexOf("/");
    if (Object(error).code !== "ENOENT" || end <= 0) throw error;
    const [first, last] = [makeWithParents(folder.slice(0, end), mode), makeIfAbsent(folder, mode)];
    return first ?? last;
  }
}

/** @param {string} name @param {boolean} isFolder A link to a folder is not one. */
export function removeTree(name, isFolder) {
  const remove = () =>
    ifPresent(() =>
      isFolder ? onName("rmdir", name, host.rmdir) : onName("unlink", name, host.unlink),
    );
  try {
    remove();
  } catch (error) {
    if (Object(error).code !== "ENOTEMPTY") throw error;
    for (const entry of list(name)) {
      const inner = `${name}/${entry.name}`;
      const status = ifPresent(() => onName("lstat", inner, linkStatOf));
      if (status) removeTree(inner, status.kind === "directory");
    }
    remove();
  }
}
