// Making, removing and copying whole trees.
//
// Each takes the steps that Node takes, in its order, since on a path such as `.` or `link/` the
// first error decides how much is done.

import { codedError, unavailable } from "../../errors/codes.js";
import { host } from "../../host.js";
import { path } from "../path.js";
import { attempt, linkStatOf, list, onName, statOf } from "./descriptors.js";
import { fileOperations } from "./files.js";
import { making } from "./modes.js";
import { bytesOfName, forHost, shown } from "./names.js";

/** @typedef {import("./descriptors.js").Status} Status */

/** @template T @param {() => T} action @returns {T | undefined} Nothing if the file is missing. */
export function ifPresent(action) {
  try {
    return action();
  } catch (error) {
    if (Object(error).code === "ENOENT") return undefined;
    throw error;
  }
}

/** @param {string | Uint8Array} folder @param {unknown} [mode] */
export const makeFolder = (folder, mode) => making(folder, mode, () => host.mkdir(folder));

/**
 * @param {string} folder
 * @param {unknown} mode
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
 * @param {unknown} [mode]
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

/** @param {string} code @param {string} message */
const copyError = (code, message) => codedError(Error, code, shown(message));

/** @param {Status} a @param {Status | undefined} b */
const areSame = (a, b) => a.inode !== 0 && a.inode === b?.inode && a.device === b.device;

/** @param {string} from @param {string} to @param {Status} source @param {Status} [target] */
function checkCopy(from, to, source, target) {
  const isFolder = source.kind === "directory";
  if (areSame(source, target))
    throw copyError("ERR_FS_CP_EINVAL", `Cannot copy ${from} onto itself, ${to}`);
  if (target && isFolder !== (target.kind === "directory")) {
    throw isFolder
      ? copyError("ERR_FS_CP_DIR_TO_NON_DIR", `Cannot overwrite ${to} with the directory ${from}`)
      : copyError("ERR_FS_CP_NON_DIR_TO_DIR", `Cannot overwrite the directory ${to} with ${from}`);
  }
  if (!isFolder) return;
  for (let above = path.resolve(to); above !== "/"; above = path.dirname(above)) {
    if (
      areSame(
        source,
        ifPresent(() => onName("stat", above, statOf)),
      )
    )
      throw copyError("ERR_FS_CP_EINVAL", `Cannot copy ${from} into itself, ${to}`);
  }
}

/** @param {string} from @param {string} to @param {Record<string, any>} options */
export function copyTree(from, to, options) {
  const {
    filter,
    dereference,
    recursive,
    force = true,
    errorOnExist,
    preserveTimestamps,
  } = options;
  if (filter && !filter(shown(from), shown(to))) return;
  const look = (/** @type {string} */ name) =>
    dereference ? onName("stat", name, statOf) : onName("lstat", name, linkStatOf);
  const [source, target] = [look(from), ifPresent(() => look(to))];
  checkCopy(from, to, source, target);
  if (!target) attempt("mkdir", () => makeWithParents(path.dirname(to)), path.dirname(to));

  if (source.kind === "link") {
    throw unavailable(`Copying the link ${shown(from)}`, "pass `dereference: true`");
  } else if (source.kind === "directory") {
    if (!recursive)
      throw copyError("ERR_FS_EISDIR", `Recursive option is required to copy a directory: ${from}`);
    if (!target) onName("mkdir", to, host.mkdir);
    for (const { name } of list(from))
      copyTree(path.join(from, name), path.join(to, name), options);
    if (!target) onName("chmod", to, (folder) => host.chmod(folder, source.permissions));
  } else if (force || !target) {
    // Otherwise the copy would go through a link, and overwrite what that leads to.
    if (target) onName("unlink", to, host.unlink);
    fileOperations.copyFile(bytesOfName(from), bytesOfName(to));
    if (preserveTimestamps)
      fileOperations.utimes(bytesOfName(to), source.accessed / 1000, source.modified / 1000);
  } else if (errorOnExist) {
    throw copyError("ERR_FS_CP_EEXIST", `Target already exists: ${to}`);
  }
}
