// The text of a script or a function, with the options that say where it came from.

import { expectInteger, expectObject, expectType, invalidType } from "../../errors/codes.js";
import { excerpt } from "../../errors/report.js";
import { addFile } from "../../errors/sources.js";
import { recordedFrames } from "../../errors/stack.js";
import { host } from "../../host.js";
import { Buffer } from "../buffer.js";

export const MAIN_LOADER = Symbol("vm_dynamic_import_main_context_default");
const CACHE_BYTES = 32;

/** @type {WeakSet<object>} The errors whose stack already begins with a line of source. */
const decorated = new WeakSet();

/** @param {unknown} loader The option `importModuleDynamically`. */
function importRefusal(loader) {
  if (loader === MAIN_LOADER) return undefined;
  const code = "ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING";
  if (loader === undefined)
    return { code, message: "A dynamic import callback was not specified." };
  if (typeof loader !== "function")
    throw invalidType("options.importModuleDynamically", "of type function", loader);
  const message = "A dynamic import callback was invoked without --experimental-vm-modules";
  return { code: `${code}_FLAG`, message };
}

export class Source {
  #options;

  /** @param {string} code @param {any} options @param {string} defaultName */
  constructor(code, options, defaultName) {
    expectObject(options, "options");
    const { filename = defaultName, lineOffset = 0, columnOffset = 0 } = options;
    const { cachedData, produceCachedData = false } = options;
    expectType(filename, "options.filename", "string");
    expectInteger(lineOffset, "options.lineOffset", -(2 ** 31), 2 ** 31 - 1);
    expectInteger(columnOffset, "options.columnOffset", -(2 ** 31), 2 ** 31 - 1);
    if (cachedData !== undefined && !ArrayBuffer.isView(cachedData))
      throw invalidType(
        "options.cachedData",
        "an instance of Buffer, TypedArray, or DataView",
        cachedData,
      );
    expectType(produceCachedData, "options.produceCachedData", "boolean");
    this.code = code;
    this.name = filename || defaultName;
    const refusal = importRefusal(options.importModuleDynamically);
    this.#options = { lineOffset, columnOffset, cachedData, produceCachedData, refusal };
  }

  /** Compiled code is not kept. As in V8, a cache fits any source of the same length. */
  createCache() {
    return Buffer.from(`QuickJS ${this.code.length}`.padEnd(CACHE_BYTES));
  }

  /** The properties that tell the caller what became of its cache. */
  describeCache() {
    const { cachedData: given, produceCachedData } = this.#options;
    if (!given)
      return produceCachedData && { cachedDataProduced: true, cachedData: this.createCache() };
    const bytes = new Uint8Array(given.buffer, given.byteOffset, given.byteLength);
    return { cachedDataRejected: !this.createCache().equals(bytes) };
  }

  /**
   * @param {import("./realm.js").Realm} realm
   * @param {{ run: boolean, before?: string, after?: string }} how With what to put around the code.
   */
  evaluate(realm, { run, before = "", after = "" }) {
    const { lineOffset, columnOffset, refusal } = this.#options;
    addFile(this.name, { shift: before.length - columnOffset, lineOffset, refusal });
    return host.evaluateIn(before + this.code + after, this.name, realm.address, run);
  }

  /** Puts the line that threw at the top of an error's stack, as Node does. @param {any} error */
  decorate(error) {
    if (!Error.isError(error) || decorated.has(error)) return error;
    const place = recordedFrames(error).find((frame) => frame.place)?.place;
    if (!place || place.file !== this.name) return error;
    decorated.add(error);
    const { lineOffset, columnOffset } = this.#options;
    const row = place.line - lineOffset;
    const column = place.column - (row === 1 ? columnOffset : 0);
    try {
      error.stack = excerpt({ ...place, column }, this.code.split("\n")[row - 1]) + error.stack;
    } catch {
      // Its name or its message cannot be read, so it keeps the stack that it has.
    }
    return error;
  }
}
