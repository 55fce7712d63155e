// `fs/promises`.

import { codedError } from "../../errors/codes.js";
import { loadDriverFile } from "../../modules/lazy.js";
import { optionsOf } from "./arguments.js";
import { constants } from "./constants.js";
import { copyLater, copySteps } from "./copy.js";
import { opendir } from "./dir.js";
import { FileHandle, expectNotAborted, isIterable } from "./handle.js";
import { asPromise, promised, runAndReport } from "./later.js";
import { nameOf } from "./names.js";

const PLAIN = `access chmod chown copyFile lchown link lstat lutimes mkdir mkdtemp readdir readlink
  rename rm rmdir stat statfs symlink truncate unlink utimes`.split(/\s+/);

/** @param {unknown} name @param {unknown} [flags] @param {unknown} [mode] */
const open = async (name, flags, mode) => new FileHandle(await promised("open", name, flags, mode));

/** @param {string} name @param {string} usualFlag It also writes what an iterable yields. */
const writing =
  (name, usualFlag) =>
  async (/** @type {any[]} */ ...[file, data, options]) => {
    if (file instanceof FileHandle) return file.writeFile(data, options);
    nameOf(file);
    if (!isIterable(data)) return promised(name, file, data, options);
    const { flag, mode, signal } = optionsOf(options);
    expectNotAborted(signal);
    const handle = await open(file, flag || usualFlag, mode);
    return handle.writeFile(data, options).finally(handle.close);
  };

/** @type {Record<string, any>} */
export const promises = {
  ...Object.fromEntries(
    PLAIN.map((name) => [
      name,
      { [name]: (/** @type {any[]} */ ...args) => promised(name, ...args) }[name],
    ]),
  ),
  open,
  writeFile: writing("writeFile", "w"),
  appendFile: writing("appendFile", "a"),
  /** @param {any} file @param {unknown} [options] */
  async readFile(file, options) {
    if (file instanceof FileHandle) return Reflect.get(file, "readFile").call(file, options);
    nameOf(file);
    return promised("readFile", file, options);
  },
  /** @param {unknown} name @param {unknown} [options] */
  realpath: (name, options) => promised("nativeRealpath", name, options),
  /** @param {unknown} name @param {unknown} [options] */
  opendir: (name, options) => asPromise((done) => runAndReport(opendir(name, options), done)),
  /** @param {unknown} from @param {unknown} to @param {unknown} [options] */
  cp: async (from, to, options) => copyLater(copySteps(from, to, options)),
  async lchmod() {
    throw codedError(Error, "ERR_METHOD_NOT_IMPLEMENTED", "The lchmod() method is not implemented");
  },
  /** @param {unknown} name @param {unknown} [options] */
  watch: (name, options) => loadDriverFile("node/fs/watch.js").watchEvents(name, options),
  constants,
};
