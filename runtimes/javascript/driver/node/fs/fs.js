// `fs` and `fs/promises`. Every operation is done at once; only its result is delivered later.

import { abortError, expectFunction } from "../../errors/codes.js";
import { afterIo } from "../../loop.js";
import { Buffer } from "../buffer.js";
import { bytesOf, joinBytes } from "../encodings.js";
import { readline } from "../readline.js";
import { constants, optionsOf } from "./descriptors.js";
import { fileOperations } from "./files.js";
import { exists, folderOperations, nativeRealpath } from "./folders.js";
import { Dirent, Stats } from "./stats.js";
import { ReadStream, WriteStream } from "./streams.js";

/** @type {Record<string, (...args: any[]) => any>} */
const operations = { ...fileOperations, ...folderOperations, nativeRealpath };
const ON_DESCRIPTORS = new Set([
  "close",
  "read",
  "write",
  "fstat",
  "fchmod",
  "ftruncate",
  "fsync",
  "fdatasync",
]);

/** @param {string} name @param {any[]} args @returns {Promise<any>} */
function promised(name, ...args) {
  return new Promise((resolve, reject) => {
    try {
      const signal = args.at(-1)?.signal;
      if (signal?.aborted) throw abortError(signal.reason);
      const result = operations[name](...args);
      afterIo(() => resolve(result));
    } catch (error) {
      afterIo(() => reject(error));
    }
  });
}

/** @param {string} name */
function withCallback(name) {
  return (/** @type {any[]} */ ...args) => {
    const callback = name === "close" && args.length === 1 ? () => {} : args.pop();
    expectFunction(callback, "cb");
    try {
      const result = operations[name](...args);
      const results = name === "read" || name === "write" ? [result, args[1]] : [result];
      afterIo(() => callback(null, ...(result === undefined ? [] : results)));
    } catch (error) {
      // A wrong argument is thrown at once, as in Node.
      if (error instanceof TypeError) throw error;
      afterIo(() => callback(error));
    }
  };
}

/** @param {string} name `fs.promises` also writes what an iterable yields. */
function writing(name) {
  return async (
    /** @type {unknown} */ file,
    /** @type {any} */ data,
    /** @type {unknown} */ options,
  ) => {
    const iterable =
      typeof data === "object" &&
      !ArrayBuffer.isView(data) &&
      (data?.[Symbol.iterator] || data?.[Symbol.asyncIterator]);
    if (!iterable) return promised(name, file, data, options);
    const pieces = await Array.fromAsync(data, (piece) =>
      bytesOf(piece, optionsOf(options).encoding),
    );
    return promised(name, file, joinBytes(pieces), options);
  };
}

class FileHandle {
  /** @param {number} fd */
  constructor(fd) {
    this.fd = fd;
  }

  async close() {
    const { fd } = this;
    this.fd = -1;
    if (fd >= 0) await promised("close", fd);
  }

  /** @param {any} [first] A buffer, or options that may hold one. @param {any[]} rest */
  async read(first, ...rest) {
    const direct = ArrayBuffer.isView(first);
    const buffer = direct ? first : (first?.buffer ?? Buffer.alloc(16384));
    return {
      bytesRead: await promised("read", this.fd, buffer, ...(direct ? rest : [first])),
      buffer,
    };
  }

  /** @param {unknown} buffer @param {any[]} rest */
  async write(buffer, ...rest) {
    return { bytesWritten: await promised("write", this.fd, buffer, ...rest), buffer };
  }

  /** @param {object} [options] */
  createReadStream(options) {
    return new ReadStream(undefined, { ...options, fd: this });
  }

  /** @param {object} [options] */
  createWriteStream(options) {
    return new WriteStream(undefined, { ...options, fd: this });
  }

  /** @param {object} [options] */
  readLines(options) {
    return readline.createInterface({ input: this.createReadStream(options) });
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

const HANDLE_METHODS = {
  readFile: "readFile",
  writeFile: "writeFile",
  appendFile: "appendFile",
  stat: "fstat",
  chmod: "fchmod",
  truncate: "ftruncate",
  sync: "fsync",
  datasync: "fdatasync",
};
for (const [method, operation] of Object.entries(HANDLE_METHODS)) {
  Reflect.set(
    FileHandle.prototype,
    method,
    /** @this {FileHandle} */ function (/** @type {any[]} */ ...args) {
      return promised(operation, this.fd, ...args);
    },
  );
}

/** @type {Record<string, any>} */
const promises = { constants };

/** @type {Record<string, any>} */
export const fs = {
  constants,
  promises,
  Dirent,
  Stats,
  ReadStream,
  WriteStream,
  existsSync: exists,
  /** @param {unknown} name @param {(exists: boolean) => void} callback */
  exists: (name, callback) => afterIo(() => callback(exists(name))),
  /** @param {unknown} name @param {unknown} [options] */
  createReadStream: (name, options) => new ReadStream(name, options),
  /** @param {unknown} name @param {unknown} [options] */
  createWriteStream: (name, options) => new WriteStream(name, options),
};

for (const [name, operation] of Object.entries({ ...fileOperations, ...folderOperations })) {
  fs[`${name}Sync`] = operation;
  fs[name] = withCallback(name);
  if (!ON_DESCRIPTORS.has(name)) promises[name] = promised.bind(undefined, name);
}
fs.realpath.native = withCallback("nativeRealpath");
fs.realpathSync.native = nativeRealpath;
Object.assign(promises, {
  /** @param {unknown} name @param {string} [flags] @param {unknown} [mode] */
  open: async (name, flags, mode) => new FileHandle(await promised("open", name, flags, mode)),
  realpath: promised.bind(undefined, "nativeRealpath"),
  writeFile: writing("writeFile"),
  appendFile: writing("appendFile"),
});
