// `async_hooks`. Contexts are passed on without numbering every promise and timer, so what needs
// those numbers or events is refused.

import { contextWith, currentContext, enterContext, runInContext } from "../async_context.js";
import { codedError, expectFunction, expectType, unavailable } from "../errors/codes.js";

const NO_EVENTS = "promises and timers are not tracked one by one. Use AsyncLocalStorage";
/** The number of the main program. */
const ROOT_ID = 1;

let lastId = ROOT_ID;
/** @type {{ resource: AsyncResource, id: number, trigger: number } | undefined} */
let scope;

export class AsyncResource {
  #context = currentContext();
  #id = ++lastId;
  #trigger;

  /** @param {string} type @param {any} [options] Or the number of what triggered it. */
  constructor(type, options = {}) {
    expectType(type, "type", "string");
    const given = typeof options === "number" ? options : options?.triggerAsyncId;
    this.#trigger = given === undefined ? (scope?.id ?? ROOT_ID) : given;
    if (!Number.isSafeInteger(this.#trigger) || this.#trigger < -1) {
      const message = `Invalid triggerAsyncId value: ${given}`;
      throw codedError(RangeError, "ERR_INVALID_ASYNC_ID", message);
    }
  }

  /** @param {Function} callback @param {string} [type] @param {unknown} [self] */
  static bind(callback, type, self) {
    return new AsyncResource(type || callback?.name || "bound-anonymous-fn").bind(callback, self);
  }

  /** @param {Function} callback @param {unknown} [self] @param {unknown[]} args */
  runInAsyncScope(callback, self, ...args) {
    const outer = scope;
    scope = { resource: this, id: this.#id, trigger: this.#trigger };
    try {
      return runInContext(this.#context, callback, self, args);
    } finally {
      scope = outer;
    }
  }

  /** @param {Function} callback @param {unknown} [self] */
  bind(callback, self) {
    expectFunction(callback, "fn");
    const run = this.runInAsyncScope.bind(this, callback);
    /** @this {unknown} @param {unknown[]} args */
    function bound(...args) {
      return run(self === undefined ? this : self, ...args);
    }
    Object.defineProperty(bound, "length", { value: callback.length });
    return Object.assign(bound, { asyncResource: this });
  }

  emitDestroy() {
    return this;
  }

  asyncId() {
    return this.#id;
  }

  triggerAsyncId() {
    return this.#trigger;
  }
}

export class AsyncLocalStorage {
  /** What its store is kept under. A new key makes every earlier store unreachable. */
  #key = {};

  /** @param {Function} callback */
  static bind(callback) {
    return AsyncResource.bind(callback);
  }

  static snapshot() {
    /** @param {Function} callback @param {unknown[]} args */
    const call = (callback, ...args) => callback(...args);
    return AsyncResource.bind(call);
  }

  getStore() {
    return currentContext()?.get(this.#key);
  }

  /** @param {unknown} store @param {Function} callback @param {unknown[]} args */
  run(store, callback, ...args) {
    const outer = this.getStore();
    if (Object.is(store, outer)) return Reflect.apply(callback, null, args);
    // Only this storage is put back: another may have been entered for good meanwhile.
    const key = this.#key;
    enterContext(contextWith(key, store));
    try {
      return Reflect.apply(callback, null, args);
    } finally {
      enterContext(contextWith(key, outer));
    }
  }

  /** @param {Function} callback @param {unknown[]} args */
  exit(callback, ...args) {
    return this.run(undefined, callback, ...args);
  }

  /** @param {unknown} store */
  enterWith(store) {
    enterContext(contextWith(this.#key, store));
  }

  disable() {
    this.#key = {};
  }
}

/** @param {string} name */
function currentScope(name) {
  if (!scope) throw unavailable(`async_hooks.${name} outside an AsyncResource`, NO_EVENTS);
  return scope;
}

export const asyncHooks = {
  AsyncLocalStorage,
  AsyncResource,
  /** Packages make a hook as they load, and may never enable it. @param {any} callbacks */
  createHook(callbacks) {
    for (const name of ["init", "before", "after", "destroy", "promiseResolve"]) {
      if (callbacks[name] !== undefined && typeof callbacks[name] !== "function")
        throw codedError(TypeError, "ERR_ASYNC_CALLBACK", `hook.${name} must be a function`);
    }
    return {
      enable() {
        throw unavailable("async_hooks.createHook", NO_EVENTS);
      },
      disable() {
        return this;
      },
    };
  },
  executionAsyncId: () => currentScope("executionAsyncId").id,
  executionAsyncResource: () => currentScope("executionAsyncResource").resource,
  triggerAsyncId: () => currentScope("triggerAsyncId").trigger,
  asyncWrapProviders: Object.freeze({ __proto__: null, NONE: 0 }),
};
