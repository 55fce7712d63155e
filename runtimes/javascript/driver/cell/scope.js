// The top-level scope that cells share. The engine's own `let`, `const` and `class` bindings are
// kept, with their speed and their errors; a name is freed just before a cell declares it again.

import { lexicals } from "../engine.js";
import { host } from "../host.js";
import { defineVisible } from "../properties.js";

/**
 * The bindings that the running cell is replacing, with what each name held before.
 * @type {Map<string, PropertyDescriptor | undefined>}
 */
const replaced = new Map();

/** @type {Map<string, () => unknown>} */
export const liveImports = new Map();

/** @param {string} name Whether cells made this global, as opposed to the runtime. */
const isUsersGlobal = (name) => Object.getOwnPropertyDescriptor(globalThis, name)?.enumerable;

/** @param {string} name @param {unknown} [value] */
export function bindVariable(name, value) {
  delete lexicals[name];
  defineVisible(globalThis, name, value);
}

/**
 * `var` makes a property that can never be removed, unless the property exists already.
 * @param {string} name
 */
export function prepareVariable(name) {
  if (name in lexicals) {
    bindVariable(name, lexicals[name]);
  } else if (!Object.hasOwn(globalThis, name) || isLiveImport(name)) {
    bindVariable(name, Object.hasOwn(globalThis, name) ? Reflect.get(globalThis, name) : undefined);
  }
}

/** @param {string} name */
function isLiveImport(name) {
  const getter = Object.getOwnPropertyDescriptor(globalThis, name)?.get;
  return getter !== undefined && getter === liveImports.get(name);
}

/** @param {string} name */
export function prepareLexical(name) {
  replaced.set(name, Object.getOwnPropertyDescriptor(lexicals, name));
  delete lexicals[name];
}

/** @param {string} name @param {unknown} value */
export function bindConstant(name, value) {
  delete lexicals[name];
  Object.defineProperty(lexicals, name, { value, enumerable: true, configurable: true });
}

/**
 * Binds an import that follows its module's variable. That takes an accessor, which only the
 * global object can hold, so a name that would displace a built-in gets a constant.
 * @param {string} name
 * @param {() => unknown} get
 */
export function bindLive(name, get) {
  if (Object.hasOwn(globalThis, name) && !isUsersGlobal(name)) {
    bindConstant(name, get());
    return;
  }
  delete lexicals[name];
  liveImports.set(name, get);
  Object.defineProperty(globalThis, name, {
    get,
    set() {
      throw new TypeError("Assignment to constant variable.");
    },
    enumerable: true,
    configurable: true,
  });
}

/** @param {string} name */
function isInitialised(name) {
  if (!(name in lexicals)) return false;
  try {
    host.evaluate(`void ${name}`, "probe", "probe");
    return true;
  } catch (error) {
    // Any other failure, such as a lack of memory, says nothing about the binding.
    if (error instanceof ReferenceError) return false;
    throw error;
  }
}

/** Gives back their earlier meaning to the names whose declaration the cell never completed. */
export function restoreUninitialised() {
  for (const [name, descriptor] of replaced) {
    if (!isInitialised(name)) {
      delete lexicals[name];
      if (descriptor) Reflect.defineProperty(lexicals, name, descriptor);
    }
    replaced.delete(name);
  }
}
