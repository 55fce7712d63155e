// Hashes and ciphers are streams too, but most are never used as one.

import { defineVisible } from "../../properties.js";
import { stream } from "../stream.js";

/**
 * A class of `Transform` whose stream is set up at its first use. As in Node, it is a function that
 * works without `new`, and that older packages can inherit from with `call`.
 * @param {string} name
 * @param {(self: any, ...args: any[]) => unknown} initialize Gives the options of the stream.
 * @param {object} methods
 * @returns {any}
 */
export function transformClass(name, initialize, methods) {
  /** @this {any} @param {unknown[]} args */
  function Class(...args) {
    if (!(this instanceof Class)) return Reflect.construct(Class, args);
    /** @type {any} */ (this)._options = initialize(this, ...args);
    return this;
  }
  Object.defineProperty(Class, "name", { value: name });
  Object.setPrototypeOf(Class, stream.Transform);
  Object.setPrototypeOf(Object.assign(Class.prototype, methods), stream.Transform.prototype);
  for (const state of ["_readableState", "_writableState"]) {
    Object.defineProperty(Class.prototype, state, {
      get() {
        stream.Transform.call(this, this._options);
        this._writableState.decodeStrings = false;
        return this[state];
      },
      set(value) {
        defineVisible(this, state, value);
      },
      configurable: true,
    });
  }
  return Class;
}
