// A further realm of the engine, with built-in objects of its own.

import { globalObjectAt, seedRandom } from "../../engine.js";
import { replaceStacks } from "../../errors/stack.js";
import { host } from "../../host.js";
import { defineLazy, loadDriverFile, originalGlobals } from "../../modules/lazy.js";
import { defineHidden } from "../../properties.js";
import { console } from "../console.js";
import { createGlobal } from "./global.js";

/**
 * @typedef {object} Realm
 * @property {number} address
 * @property {any} global
 * @property {Function} [anchor] One of its functions. The engine frees a realm with the last of them.
 */

/** The engine has these, and a context of Node's does not. */
const NOT_OF_THE_LANGUAGE = ["DOMException", "atob", "btoa", "performance", "queueMicrotask"];
const KINDS_OF_FUNCTION = "[() => {}, async () => {}, function* () {}, async function* () {}]";

/** @type {Realm} */
export const mainRealm = { address: host.contextAddress(), global: globalThis };

/** @param {object} from @param {object} to @param {(key: string) => boolean} isWanted */
function copyProperties(from, to, isWanted) {
  for (const key of Object.getOwnPropertyNames(to).filter(isWanted))
    Object.defineProperty(to, key, Object.getOwnPropertyDescriptor(from, key) ?? {});
}

/** Gives a realm the driver's dates, locales and stacks in place of the engine's. @param {any} globals */
function shareReplacements(globals) {
  const main = originalGlobals();
  for (const name of ["Array", "BigInt", "Number", "String"])
    copyProperties(main[name].prototype, globals[name].prototype, (key) => /locale/i.test(key));
  const typedArrays = [main, globals].map((each) =>
    Object.getPrototypeOf(each.Uint8Array.prototype),
  );
  copyProperties(typedArrays[0], typedArrays[1], (key) => key === "toLocaleString");
  replaceStacks(globals.Error);

  const { prototype, now, UTC } = globals.Date;
  /** @param {unknown[]} args */
  function RealmDate(...args) {
    return new.target ? Reflect.construct(Date, args, new.target) : Date();
  }
  Object.setPrototypeOf(RealmDate, globals.Function.prototype);
  defineHidden(RealmDate, { name: "Date", length: Date.length, now, UTC, parse: Date.parse });
  RealmDate.prototype = prototype;
  copyProperties(Date.prototype, prototype, () => true);
  defineHidden(prototype, { constructor: RealmDate });
  defineHidden(globals, { Date: RealmDate });
  const shared = {
    Atomics: () => loadDriverFile("atomics.js").Atomics,
    Intl: () => main.Intl ?? globalThis.Intl,
    // As in Node, it prints nothing.
    console: () => Object.fromEntries(Object.keys(console).map((name) => [name, () => {}])),
  };
  defineLazy(globals, shared, { enumerable: false });
}

/** @param {any} globals @param {number} address */
function forbidCodeFromStrings(globals, address) {
  const { EvalError: Refusal } = globals;
  const createRefuser = () =>
    function refuse() {
      throw new Refusal("Code generation from strings disallowed for this context");
    };
  for (const example of host.evaluateIn(KINDS_OF_FUNCTION, "<input>", address, true)) {
    const prototype = Object.getPrototypeOf(example);
    const value = Object.assign(createRefuser(), { prototype });
    Object.defineProperty(prototype, "constructor", { value });
  }
  defineHidden(globals, {
    eval: createRefuser(),
    Function: globals.Function.prototype.constructor,
  });
}

/**
 * @param {object | undefined} sandbox Without one, the global object is an ordinary one.
 * @param {boolean} allowsEval
 * @returns {Realm}
 */
export function createRealm(sandbox, allowsEval) {
  const address = host.createRealm();
  const globals = host.valueAt(globalObjectAt(address));
  const anchor = globals.eval;
  host.releaseRealm(address);
  const randomWord = () => (2 ** 31 + Math.floor(Math.random() * 2 ** 31)).toString(16);
  seedRandom(randomWord() + randomWord(), address);
  for (const name of NOT_OF_THE_LANGUAGE) delete globals[name];
  shareReplacements(globals);
  if (!allowsEval) forbidCodeFromStrings(globals, address);
  if (!sandbox) return { address, anchor, global: globals };
  globals.globalThis = createGlobal(globals, sandbox);
  host.replaceValueAt(globalObjectAt(address), globals.globalThis);
  return { address, anchor, global: globals.globalThis };
}
