// The frames that V8 gives `Error.prepareStackTrace`.

import { LIBRARY, NAMELESS, formatFrames } from "./stack.js";

/** @typedef {import("./stack.js").Frame} Frame */

class CallSite {
  #frame;

  /** @param {Frame} frame */
  constructor({ name, place }) {
    // Packages know the runtime's own frames by this name.
    const file = place?.file.startsWith(LIBRARY) && place.file.replace(LIBRARY, "node:internal/");
    this.#frame = { name, place: place && file ? { ...place, file } : place };
  }

  getFileName() {
    return this.#frame.place?.file ?? null;
  }

  getScriptNameOrSourceURL() {
    return this.getFileName();
  }

  getLineNumber() {
    return this.#frame.place?.line ?? null;
  }

  getColumnNumber() {
    return this.#frame.place?.column ?? null;
  }

  getFunctionName() {
    return NAMELESS.has(this.#frame.name) ? null : this.#frame.name;
  }

  toString() {
    return formatFrames([this.#frame]).replace("\n    at ", "");
  }
}

/** The engine does not record these, so each answers as V8 does for a plain call in strict code. */
const UNRECORDED = {
  getEvalOrigin: undefined,
  getFunction: undefined,
  getMethodName: null,
  getPromiseIndex: null,
  getThis: undefined,
  getTypeName: null,
  isAsync: false,
  isConstructor: false,
  isEval: false,
  isNative: false,
  isPromiseAll: false,
  isToplevel: true,
};
for (const [name, answer] of Object.entries(UNRECORDED))
  Object.defineProperty(CallSite.prototype, name, { value: () => answer });

/** @param {Frame[]} frames */
export const callSitesOf = (frames) => frames.map((frame) => new CallSite(frame));
