// The functions that the adapter in src/language/javascript gives the driver. Stored sessions keep
// calling them from their old images, so their names and arguments are part of the stored format.
// One that fails throws an Error whose `code` names the cause. "JSON" results are text.

/**
 * @typedef {object} Engine
 * @property {(source: string, name: string, as: "script" | "cell" | "module" | "probe") => any} evaluate
 *   A probe is a script of the driver's own, which may draw on the reserve of memory.
 * @property {(source: string, name: string) => void} checkCell Compiles it and runs nothing.
 * @property {(source: string, name: string, address: number, value: object) => void} evaluateWith
 *   Evaluates a script while `value` stands in for both of the values stored at `address`.
 * @property {() => void} runJobs Runs promise jobs until none is left.
 * @property {() => never} halt Ends the request, past every `catch` and `finally`.
 * @property {(milliseconds: number) => void} sleep
 * @property {(value: object) => string} className The engine's own name for the kind of object.
 * @property {(promise: Promise<any>) => number} promiseState
 * @property {(promise: Promise<any>) => any} promiseResult
 * @property {(value: object) => object | undefined} proxyTarget
 * @property {(proxy: object) => object} proxyHandler
 * @property {() => string} memoryUsage JSON: the size of memory, and the bytes in use.
 * @property {() => number} contextAddress
 * @property {(value: object) => number} opaqueAddress Where a built-in object keeps its state.
 * @property {(value: object) => number} objectAddress
 * @property {(atom: number) => string | symbol} atomValue The key that the engine numbers so.
 * @property {(address: number) => any} valueAt
 * @property {(address: number) => number} readWord
 * @property {(address: number, word: number) => void} writeWord
 */

/**
 * @typedef {object} Realms A realm is known by its address.
 * @property {() => number} createRealm
 * @property {(realm: number) => void} releaseRealm It then lives as long as any of its functions.
 * @property {(address: number, value: unknown) => unknown} replaceValueAt Gives the old value.
 * @property {(source: string, name: string, realm: number, run: boolean) => any} evaluateIn
 *   Without `run` it only checks the script.
 * @property {(work: () => any, milliseconds: number) => any} callWithin Interrupts the work after
 *   that time, and throws.
 */

/**
 * @typedef {object} Bytes
 * @property {(left: Uint8Array, right: Uint8Array) => number} compareBytes
 * @property {(text: string) => Uint8Array} encodeUtf8
 * @property {(bytes: Uint8Array, encoding: string, fatal: boolean) => string} decode
 */

/** @typedef {string | Uint8Array} Path An absolute path. */

/**
 * @typedef {object} Files A negative position means the file's own.
 * @property {(path: Path, flags: number) => number} open Takes Linux's `O_` flags.
 * @property {(path: Path, flags: number) => number} borrow As `open`, but the host closes the file
 *   when the user's code ends, if an interrupt has kept the driver from doing so.
 * @property {(fd: number) => void} close
 * @property {(fd: number, length: number, position: number) => Uint8Array} read
 * @property {(fd: number, data: Uint8Array | string, position: number) => number} write
 * @property {(fd: number, data: Uint8Array) => number} writeSome Writes what a pipe has room for.
 * @property {(path: Path) => string} stat JSON.
 * @property {(fd: number) => string} fstat JSON.
 * @property {(fd: number) => void} sync
 * @property {(path: Path) => string} readdir JSON: for each entry a name, a kind, and its bytes
 *   in hexadecimal if it is not UTF-8.
 * @property {(path: Path) => void} mkdir
 * @property {(path: Path) => void} rmdir
 * @property {(path: Path) => void} unlink
 * @property {(from: Path, to: Path) => void} rename
 * @property {(fd: number, length: number) => void} truncate
 * @property {(path: Path, accessedMs: number, modifiedMs: number) => void} utimes
 * @property {(path: Path, accessedMs: number, modifiedMs: number) => void} lutimes
 * @property {(fd: number, accessedMs: number, modifiedMs: number) => void} futimes
 * @property {(path: Path) => string} statfs JSON: the bytes and files allowed, and then those left.
 * @property {(path: Path) => string} lstat JSON.
 * @property {(path: Path) => Uint8Array} readlink
 * @property {(path: Path) => Uint8Array} realpath
 * @property {(path: Path, wanted: number) => void} access
 * @property {(path: Path, mode: number) => void} chmod
 * @property {(fd: number, mode: number) => void} fchmod
 * @property {(specifier: string, folder: string, by: "import" | "require") => string} resolve JSON.
 * @property {() => void} forgetFiles Drops what `resolve` remembers, which another process may have
 *   made untrue.
 */

/** @typedef {{ header: string, body: Uint8Array }} Answer Its header is JSON. */

/** @typedef {string | Uint8Array | undefined} Body */

/**
 * @typedef {object} Door The way to the services. Use it through services.js.
 * @property {(service: string, header: string, body: Body, wanted: "header" | "text" | "bytes" | "all") => any} call
 * @property {(service: string, header: string, body: Body, id: number) => void} submit
 * @property {(ids: string, milliseconds: number) => string} wait JSON: those of the ids that are ready.
 * @property {(id: number) => Answer} collect
 * @property {(id: number) => void} cancel
 */

// What `promiseState` gives.
export const PENDING = 0;
export const FULFILLED = 1;
export const REJECTED = 2;

/** @type {Engine & Realms & Bytes & Files & Door} */
export const host = Reflect.get(globalThis, "cellkeepHost");
Reflect.deleteProperty(globalThis, "cellkeepHost");
