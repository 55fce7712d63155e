// `cp`. It takes the steps that Node takes, in its order.

import { codedError, expectFunction, expectObject } from "../../errors/codes.js";
import { host } from "../../host.js";
import { path } from "../path.js";
import { expectFlags, smallModeOf } from "./arguments.js";
import { attempt, foundError, linkStatOf, list, onName, refusal, statOf } from "./descriptors.js";
import { copyFile } from "./files.js";
import { nameOf, shown } from "./names.js";
import { ifPresent, makeWithParents } from "./trees.js";

/** @typedef {import("./descriptors.js").Status} Status */
/** @typedef {Generator<unknown, void, unknown>} Steps It yields each answer of the filter, and is told it back once settled. */

/** @type {Record<string, [string, string]>} For each of Node's codes, its summary and the system's code. */
const FAILURES = {
  CP_EINVAL: ["Invalid src or dest", "EINVAL"],
  CP_DIR_TO_NON_DIR: ["Cannot overwrite non-directory with directory", "EISDIR"],
  CP_NON_DIR_TO_DIR: ["Cannot overwrite directory with non-directory", "ENOTDIR"],
  CP_EEXIST: ["Target already exists", "EEXIST"],
  EISDIR: ["Path is a directory", "EISDIR"],
};

/** @param {string} kind @param {string} message @param {string} name */
function failure(kind, message, name) {
  const [summary, code] = FAILURES[kind];
  return foundError(`ERR_FS_${kind}`, summary, { code, message, path: name, syscall: "cp" });
}

/** @param {Status} a @param {Status | undefined} b */
const areSame = (a, b) => a.inode !== 0 && a.inode === b?.inode && a.device === b.device;

/** @param {string} from @param {string} to @param {Status} source @param {Status} [target] */
function checkCopy(from, to, source, target) {
  const isFolder = source.kind === "directory";
  if (areSame(source, target)) throw failure("CP_EINVAL", "src and dest cannot be the same", to);
  if (target && isFolder !== (target.kind === "directory")) {
    throw isFolder
      ? failure(
          "CP_DIR_TO_NON_DIR",
          `cannot overwrite non-directory ${to} with directory ${from}`,
          to,
        )
      : failure(
          "CP_NON_DIR_TO_DIR",
          `cannot overwrite directory ${to} with non-directory ${from}`,
          to,
        );
  }
  if (!isFolder) return;
  for (let above = path.resolve(to); above !== "/"; above = path.dirname(above)) {
    const status = ifPresent(() => onName("stat", above, statOf));
    if (areSame(source, status))
      throw failure("CP_EINVAL", `cannot copy ${from} to a subdirectory of self ${to}`, to);
  }
}

/** @param {string} from @param {string} to @param {Record<string, any>} options @returns {Steps} */
function* copyTree(from, to, options) {
  const { filter, dereference, recursive, force = true, errorOnExist, mode } = options;
  if (filter && !(yield filter(shown(from), shown(to)))) return;
  const look = (/** @type {string} */ name) =>
    dereference ? onName("stat", name, statOf) : onName("lstat", name, linkStatOf);
  const [source, target] = [look(from), ifPresent(() => look(to))];
  checkCopy(from, to, source, target);
  if (!target) attempt("mkdir", () => makeWithParents(path.dirname(to)), path.dirname(to));

  if (source.kind === "link") {
    const why = "links cannot be made in this sandbox. Pass `dereference: true`";
    throw refusal(why, "EPERM", "symlink", from, to);
  } else if (source.kind === "directory") {
    if (!recursive) throw failure("EISDIR", `${from} is a directory (not copied)`, from);
    if (!target) onName("mkdir", to, host.mkdir);
    for (const { name } of list(from))
      yield* copyTree(path.join(from, name), path.join(to, name), options);
    if (!target) onName("chmod", to, (folder) => host.chmod(folder, source.permissions));
  } else if (force || !target) {
    // Otherwise the copy would go through a link, and overwrite what that leads to.
    if (target) onName("unlink", to, host.unlink);
    copyFile(from, to, mode ?? 0);
    const [accessed, modified] = [source.accessed, source.modified].map(Math.round);
    if (options.preserveTimestamps)
      onName("utime", to, (file) => host.utimes(file, accessed, modified));
  } else if (errorOnExist) {
    throw failure("CP_EEXIST", `${to} already exists`, to);
  }
}

/** @param {unknown} source @param {unknown} target @param {any} [options] @returns {Steps} */
export function copySteps(source, target, options = {}) {
  expectObject(options, "options");
  expectFlags(options, "dereference", "errorOnExist", "force", "preserveTimestamps");
  expectFlags(options, "recursive", "verbatimSymlinks");
  smallModeOf(options.mode);
  if (options.filter !== undefined) expectFunction(options.filter, "options.filter");
  if (options.dereference && options.verbatimSymlinks) {
    const message =
      'Option "dereference" cannot be used in combination with option "verbatimSymlinks"';
    throw codedError(TypeError, "ERR_INCOMPATIBLE_OPTION_PAIR", message);
  }
  return copyTree(nameOf(source, "src"), nameOf(target, "dest"), options);
}

/** @param {Steps} steps */
export function copyNow(steps) {
  for (let step = steps.next(); !step.done; step = steps.next(step.value)) {
    if (!(step.value instanceof Promise)) continue;
    const message =
      'Expected boolean to be returned from the "filter" function but got an instance of Promise.';
    throw codedError(TypeError, "ERR_INVALID_RETURN_VALUE", message);
  }
}

/** @param {Steps} steps */
export async function copyLater(steps) {
  // oxlint-disable-next-line no-await-in-loop -- each answer decides the next step
  for (let step = steps.next(); !step.done;) step = steps.next(await step.value);
}
