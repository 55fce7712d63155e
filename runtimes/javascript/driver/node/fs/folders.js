// The operations on names and folders.

import { codedError, expectInteger, expectObject } from "../../errors/codes.js";
import { host } from "../../host.js";
import { randomBytes } from "../../services.js";
import { path } from "../path.js";
import { INT32_MAX, expectFlags, optionsOf } from "./arguments.js";
import { attempt, changes, foundError, linkStatOf, list, onName } from "./descriptors.js";
import { refusal, statOf, systemError } from "./descriptors.js";
import { optionalMode } from "./modes.js";
import { forHost, nameFromBytes, nameOf, shown } from "./names.js";
import { direntOf } from "./stats.js";
import { ifPresent, makeFolder, makeWithParents, removeTree } from "./trees.js";
import { warnOnce } from "./warnings.js";

/** @typedef {import("./files.js").Operation} Operation */

const NAME_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const NO_LINKS = "links cannot be made in this sandbox. Copy the file instead";

/** @param {() => string} name @returns {string | undefined} Nothing after any error, as in Node. */
function kindOf(name) {
  try {
    return statOf(forHost(name())).kind;
  } catch {
    return undefined;
  }
}

/** @param {unknown} given */
export const exists = (given) => kindOf(() => nameOf(given)) !== undefined;

/**
 * @param {string} root @param {Record<string, any>} options @param {string} [syscall]
 * @returns {any[]} Names, or with `withFileTypes` a Dirent for each.
 */
export function readFolder(root, { withFileTypes, recursive, encoding }, syscall) {
  /** @param {string} folder */
  const entriesOf = (folder) => list(folder, syscall).map((entry) => ({ ...entry, folder }));
  const entries = entriesOf(root);
  for (const { folder, name, kind } of recursive ? entries : []) {
    const inner = path.join(folder, name);
    const isFollowed = kind === "link" && !withFileTypes;
    if ((isFollowed ? kindOf(() => inner) : kind) !== "directory") continue;
    for (const entry of entriesOf(inner)) entries.push(entry);
  }
  return entries.map(({ folder, name, kind }) => {
    if (withFileTypes) return direntOf(shown(name, encoding), kind, shown(folder));
    return shown(folder === root ? name : path.relative(root, path.join(folder, name)), encoding);
  });
}

/**
 * @param {string} syscall @param {(file: string | Uint8Array) => Uint8Array} ask
 * @returns {Operation} One that gives a path.
 */
const asking = (syscall, ask) => (given, options) => {
  const { encoding } = optionsOf(options);
  const name = nameOf(given);
  return () => shown(nameFromBytes(onName(syscall, name, ask)), encoding);
};

/** What the system's own `realpath` gives. */
export const nativeRealpath = asking("realpath", host.realpath);

/** @template T @param {() => T} work @param {string[]} names Those that it makes or removes. */
const changing =
  (work, ...names) =>
  () => {
    const result = work();
    for (const name of names) changes.notice?.(name);
    return result;
  };

/** @param {any} options @returns {{ recursive?: boolean, force?: boolean }} */
function removalOptions(options = {}) {
  expectObject(options, "options");
  expectFlags(options, "recursive", "force");
  // Nothing here holds a file so that it cannot be removed, so there is never a second try.
  expectInteger(options.retryDelay ?? 0, "options.retryDelay", 0, INT32_MAX);
  expectInteger(options.maxRetries ?? 0, "options.maxRetries", 0, 2 ** 32 - 1);
  return options;
}

/** @param {string} syscall @param {string} target @param {string} name @returns {never} */
function refuseLink(syscall, target, name) {
  if (kindOf(() => name)) throw systemError("EEXIST", syscall, target, name);
  throw refusal(NO_LINKS, "EPERM", syscall, target, name);
}

/** @type {Record<string, Operation>} */
export const folderOperations = {
  readdir(given, options) {
    const [wanted, root] = [optionsOf(options), nameOf(given)];
    expectFlags({ recursive: wanted.recursive ?? undefined }, "recursive");
    return () => readFolder(root, wanted);
  },

  mkdir(given, options) {
    const name = nameOf(given);
    const isMode = typeof options === "number" || typeof options === "string";
    const mode = optionalMode(isMode ? options : options?.mode);
    expectFlags(Object(options), "recursive");
    return changing(() => {
      if (!options?.recursive) return onName("mkdir", name, (folder) => makeFolder(folder, mode));
      const first = attempt("mkdir", () => makeWithParents(name, mode), name);
      return first && shown(first);
    }, name);
  },

  mkdtemp(given, options) {
    const { encoding } = optionsOf(options);
    const prefix = nameOf(given, "prefix");
    if (prefix.endsWith("X")) {
      warnOnce(
        "mkdtemp() templates ending with X are not portable. For details see: https://nodejs.org/api/fs.html",
      );
    }
    const letters = Array.from(randomBytes(6), (byte) => NAME_LETTERS[byte % NAME_LETTERS.length]);
    const name = prefix + letters.join("");
    return changing(() => {
      onName("mkdtemp", name, (folder) => makeFolder(folder, 0o700));
      return shown(name, encoding);
    }, name);
  },

  rmdir(given, options) {
    const [name, { recursive }] = [nameOf(given), removalOptions(options)];
    if (recursive) {
      const message =
        "In future versions of Node.js, fs.rmdir(path, { recursive: true }) will be removed. " +
        "Use fs.rm(path, { recursive: true }) instead";
      warnOnce(message, "DEP0147");
    }
    return changing(() => {
      if (recursive && onName("lstat", name, linkStatOf).kind === "directory")
        removeTree(name, true);
      else onName("rmdir", name, host.rmdir);
    }, name);
  },

  unlink(given) {
    const name = nameOf(given);
    return changing(() => onName("unlink", name, host.unlink), name);
  },

  rm(given, options) {
    const [name, { recursive, force }] = [nameOf(given), removalOptions(options)];
    const look = () => onName("lstat", name, linkStatOf);
    return changing(() => {
      const status = force ? ifPresent(look) : look();
      if (status?.kind === "directory" && !recursive) {
        const info = { code: "EISDIR", message: "is a directory", path: name, syscall: "rm" };
        throw foundError("ERR_FS_EISDIR", "Path is a directory", info);
      }
      if (status) removeTree(name, status.kind === "directory");
    }, name);
  },

  rename(oldPath, newPath) {
    const [from, to] = [nameOf(oldPath, "oldPath"), nameOf(newPath, "newPath")];
    const move = () => host.rename(forHost(from), forHost(to));
    return changing(() => attempt("rename", move, from, to), from, to);
  },

  // Unlike the system's, it tidies the path first.
  realpath(given, options) {
    const { encoding } = optionsOf(options);
    const name = path.resolve(nameOf(given));
    return () => shown(nameFromBytes(onName("lstat", name, host.realpath)), encoding);
  },

  readlink: asking("readlink", host.readlink),

  link(existingPath, newPath) {
    const [target, name] = [nameOf(existingPath, "existingPath"), nameOf(newPath, "newPath")];
    return () => {
      attempt("link", () => host.lstat(forHost(target)), target, name);
      refuseLink("link", target, name);
    };
  },

  symlink(given, link, type) {
    const [target, name] = [nameOf(given, "target"), nameOf(link)];
    if (typeof type === "string" && !["dir", "file", "junction"].includes(type)) {
      const message = `Symlink type must be one of "dir", "file", or "junction". Received "${type}"`;
      throw codedError(Error, "ERR_FS_INVALID_SYMLINK_TYPE", message);
    }
    return () => refuseLink("symlink", target, name);
  },
};
