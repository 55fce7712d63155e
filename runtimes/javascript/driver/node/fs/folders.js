// The synchronous operations on names and folders.

import { codedError } from "../../errors/codes.js";
import { host } from "../../host.js";
import { randomBytes } from "../../services.js";
import { path } from "../path.js";
import { attempt, linkStatOf, list, onName, onPath, optionsOf, statOf } from "./descriptors.js";
import { forHost, nameFromBytes, nameOf, shown } from "./names.js";
import { Dirent } from "./stats.js";
import { copyTree, ifPresent, makeFolder, makeWithParents, removeTree } from "./trees.js";

const NAME_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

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

/** @param {unknown} given @param {unknown} [options] What the system's own `realpath` gives. */
export const nativeRealpath = (given, options) =>
  onPath("realpath", given, (real) => shown(real, optionsOf(options).encoding));

/** @param {string} folder */
const entriesOf = (folder) => list(folder).map((entry) => ({ ...entry, folder }));

export const folderOperations = {
  /** @param {unknown} given @param {unknown} [options] */
  readdir(given, options) {
    const { withFileTypes, recursive, encoding } = optionsOf(options);
    const root = nameOf(given);
    const entries = entriesOf(root);
    for (const { folder, name, kind } of recursive ? entries : []) {
      const inner = path.join(folder, name);
      const isFollowed = kind === "link" && !withFileTypes;
      if ((isFollowed ? kindOf(() => inner) : kind) !== "directory") continue;
      for (const entry of entriesOf(inner)) entries.push(entry);
    }
    return entries.map(({ folder, name, kind }) => {
      if (withFileTypes) return new Dirent(shown(name, encoding), shown(folder), kind);
      return shown(folder === root ? name : path.relative(root, path.join(folder, name)), encoding);
    });
  },

  /** @param {unknown} given @param {any} [options] */
  mkdir(given, options) {
    const name = nameOf(given);
    const mode = typeof options === "object" ? options?.mode : options;
    if (!options?.recursive) return onName("mkdir", name, (folder) => makeFolder(folder, mode));
    const first = attempt("mkdir", () => makeWithParents(name, mode), name);
    return first && shown(first);
  },

  /** @param {unknown} prefix @param {unknown} [options] */
  mkdtemp(prefix, options) {
    const { encoding } = optionsOf(options);
    const letters = Array.from(randomBytes(6), (byte) => NAME_LETTERS[byte % NAME_LETTERS.length]);
    const name = nameOf(prefix) + letters.join("");
    onName("mkdtemp", name, (folder) => makeFolder(folder, 0o700));
    return shown(name, encoding);
  },

  /** @param {unknown} given @param {any} [options] */
  rmdir(given, options) {
    const name = nameOf(given);
    if (options?.recursive && onName("lstat", name, linkStatOf).kind === "directory")
      removeTree(name, true);
    else onName("rmdir", name, host.rmdir);
  },

  /** @param {unknown} given */
  unlink: (given) => onName("unlink", nameOf(given), host.unlink),

  /** @param {unknown} given @param {{ recursive?: boolean, force?: boolean }} [options] */
  rm(given, { recursive, force } = {}) {
    const name = nameOf(given);
    const look = () => onName("lstat", name, linkStatOf);
    const status = force ? ifPresent(look) : look();
    if (status?.kind === "directory" && !recursive) {
      const message = `Path is a directory: rm returned EISDIR (is a directory) ${shown(name)}`;
      throw codedError(Error, "ERR_FS_EISDIR", message);
    }
    if (status) removeTree(name, status.kind === "directory");
  },

  /** @param {unknown} from @param {unknown} to */
  rename(from, to) {
    const names = [nameOf(from), nameOf(to)];
    attempt("rename", () => host.rename(forHost(names[0]), forHost(names[1])), ...names);
  },

  /** @param {unknown} from @param {unknown} to @param {Record<string, any>} [options] */
  cp: (from, to, options = {}) => copyTree(nameOf(from), nameOf(to), options),

  /** @param {unknown} given @param {unknown} [options] Unlike the system's, it tidies the path first. */
  realpath(given, options) {
    const real = onName("lstat", path.resolve(nameOf(given)), host.realpath);
    return shown(nameFromBytes(real), optionsOf(options).encoding);
  },

  /** @param {unknown} given @param {unknown} [options] */
  readlink(given, options) {
    const target = onName("readlink", nameOf(given), host.readlink);
    return shown(nameFromBytes(target), optionsOf(options).encoding);
  },
};
