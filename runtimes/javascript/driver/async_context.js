// The asynchronous context: what a task hands on to the callbacks that it registers. The event loop
// and the engine (src/language/javascript/hooks.rs) start each callback in none, so a callback
// that was not bound never sees another task's. Code that enters no context pays nothing.

import { watchBinderWord } from "./engine.js";
import { host } from "./host.js";

/**
 * It is never changed, only replaced.
 * @typedef {ReadonlyMap<object, unknown> | undefined} Context
 */

/** Where the handler of a rejection is among the callbacks that the engine gives `bindForEngine`. */
const REJECTION_OFFSET = 8;

/** Zero outside any context. The engine reads it, and clears it before each job. */
const binderWord = new Uint32Array(1);
/** @type {Context} */
let entered;

/** @param {unknown} value */
const passOn = (value) => value;
/** @param {unknown} reason */
function throwOn(reason) {
  throw reason;
}

/** @this {number} @param {unknown} callback */
function bindForEngine(callback) {
  if (typeof callback === "function") return bind(callback);
  return bind(this === REJECTION_OFFSET ? throwOn : passOn);
}

const BINDER = host.objectAddress(bindForEngine);
watchBinderWord(binderWord);

/** @returns {Context} */
export const currentContext = () => (binderWord[0] === 0 ? undefined : entered);

/** @param {Context} context It lasts until the end of the callback that is running. */
export function enterContext(context) {
  entered = context;
  binderWord[0] = context === undefined ? 0 : BINDER;
}

export function leaveContext() {
  binderWord[0] = 0;
}

/**
 * For a callback that the loop or the engine calls. The context is not left when it returns, so that
 * what it throws or resolves is handled there too.
 * @template {Function} F
 * @param {F} callback
 * @returns {F}
 */
export function bind(callback) {
  if (binderWord[0] === 0) return callback;
  const context = entered;
  /** @this {unknown} @param {unknown[]} args */
  function bound(...args) {
    entered = context;
    binderWord[0] = BINDER;
    return Reflect.apply(callback, this, args);
  }
  return /** @type {any} */ (bound);
}

/**
 * @param {Context} context
 * @param {Function} callback @param {unknown} [self] @param {unknown[]} [args]
 */
export function runInContext(context, callback, self, args = []) {
  const outer = currentContext();
  enterContext(context);
  try {
    return Reflect.apply(callback, self, args);
  } finally {
    enterContext(outer);
  }
}

/** @param {object} key @param {unknown} value @returns {Context} The current one, with that entry. */
export const contextWith = (key, value) => new Map(currentContext()).set(key, value);
