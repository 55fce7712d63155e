// The synchronous operations on names and folders.

import { codedError } from "../../errors/codes.js";
import { host } from "../../host.js";
import { bufferOrText } from "../buffer.js";
import { path } from "../path.js";
import {
  absolute,
  attempt,
  nameOf,
  onPath,
  optionsOf,
  statOf,
  systemError,
} from "./descriptors.js";
import { fileOperations } from "./files.js";
import { Dirent } from "./stats.js";

const NAME_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/** @param {unknown} name @returns {string | undefined} */
export function kindOf(name) {
  try {
    return onPath("stat", name, statOf).kind;
  } catch {
    return undefined;
  }
}

/** @param {string} folder @returns {Dirent[]} */
function list(folder) {
  /** @type {[string, import("./descriptors.js").Status["kind"]][]} */
  const entries = JSON.parse(onPath("scandir", folder, host.readdir));
  return entries.map(([name, kind]) => new Dirent(name, folder, kind));
}

/** @param {string} folder @returns {string | undefined} The first folder that it made. */
function makeWithParents(folder) {
  if (kindOf(folder) === "directory") return undefined;
  const first = kindOf(path.dirname(folder)) ? undefined : makeWithParents(path.dirname(folder));
  host.mkdir(absolute(folder));
  return first ?? folder;
}

/** @param {string} folder */
function removeTree(folder) {
  for (const entry of list(folder)) {
    const inner = path.join(folder, entry.name);
    if (entry.isDirectory()) removeTree(inner);
    else onPath("unlink", inner, host.unlink);
  }
  onPath("rmdir", folder, host.rmdir);
}

/** @param {string} from @param {string} to @param {Record<string, any>} options */
function copyTree(from, to, options) {
  const { filter, recursive, force = true, errorOnExist, preserveTimestamps } = options;
  if (filter && !filter(from, to)) return;
  const { kind, accessed, modified } = onPath("lstat", from, statOf);
  if (kind === "directory") {
    if (!recursive)
      throw codedError(
        Error,
        "ERR_FS_EISDIR",
        `Recursive option is required to copy a directory: ${from}`,
      );
    folderOperations.mkdir(to, { recursive });
    for (const { name } of list(from))
      copyTree(path.join(from, name), path.join(to, name), options);
  } else if (force || !kindOf(to)) {
    folderOperations.mkdir(path.dirname(to), { recursive: true });
    fileOperations.copyFile(from, to);
    if (preserveTimestamps) fileOperations.utimes(to, accessed / 1000, modified / 1000);
  } else if (errorOnExist) {
    throw codedError(Error, "ERR_FS_CP_EEXIST", `Target already exists: ${to}`);
  }
}

export const folderOperations = {
  /** @param {unknown} name @param {unknown} [options] */
  readdir(name, options) {
    const { withFileTypes, recursive, encoding } = optionsOf(options);
    const root = nameOf(name);
    const entries = list(root);
    for (const entry of recursive ? entries : []) {
      if (!entry.isDirectory()) continue;
      for (const inner of list(path.join(entry.parentPath, entry.name))) entries.push(inner);
    }
    if (withFileTypes) return entries;
    const names = entries.map((entry) =>
      entry.parentPath === root
        ? entry.name
        : path.relative(root, path.join(entry.parentPath, entry.name)),
    );
    return encoding === "buffer" ? names.map((each) => bufferOrText(host.encodeUtf8(each))) : names;
  },

  /** @param {unknown} name @param {any} [options] */
  mkdir(name, options) {
    return onPath("mkdir", name, (folder) =>
      options?.recursive ? makeWithParents(nameOf(name)) : host.mkdir(folder),
    );
  },

  /** @param {string} prefix */
  mkdtemp(prefix) {
    const letters = Array.from(
      host.randomBytes(6),
      (byte) => NAME_LETTERS[byte % NAME_LETTERS.length],
    );
    const name = nameOf(prefix) + letters.join("");
    onPath("mkdtemp", name, host.mkdir);
    return name;
  },

  /** @param {unknown} name @param {any} [options] */
  rmdir: (name, options) =>
    options?.recursive ? removeTree(nameOf(name)) : onPath("rmdir", name, host.rmdir),
  /** @param {unknown} name */
  unlink: (name) => onPath("unlink", name, host.unlink),

  /** @param {unknown} given @param {{ recursive?: boolean, force?: boolean }} [options] */
  rm(given, { recursive, force } = {}) {
    const name = nameOf(given);
    const kind = kindOf(name);
    if (kind === undefined) {
      if (!force) onPath("lstat", name, statOf);
    } else if (kind !== "directory") {
      onPath("unlink", name, host.unlink);
    } else if (recursive) {
      removeTree(name);
    } else {
      throw codedError(
        Error,
        "ERR_FS_EISDIR",
        `Path is a directory: rm returned EISDIR (is a directory) ${name}`,
      );
    }
  },

  /** @param {unknown} from @param {unknown} to */
  rename(from, to) {
    const names = [nameOf(from), nameOf(to)];
    attempt("rename", () => host.rename(absolute(names[0]), absolute(names[1])), ...names);
  },

  /** @param {unknown} from @param {unknown} to @param {Record<string, any>} [options] */
  cp(from, to, options = {}) {
    const [source, target] = [nameOf(from), nameOf(to)];
    if (`${path.resolve(target)}/`.startsWith(`${path.resolve(source)}/`)) {
      throw codedError(Error, "ERR_FS_CP_EINVAL", `Cannot copy ${source} into itself, ${target}`);
    }
    copyTree(source, target, options);
  },

  /** @param {unknown} name */
  realpath: (name) => onPath("lstat", name, (file) => statOf(file) && path.resolve(file)),

  /** @param {unknown} name The guest sees through links, so nothing is one. */
  readlink(name) {
    onPath("readlink", name, statOf);
    throw systemError("EINVAL", "readlink", nameOf(name));
  },
};
