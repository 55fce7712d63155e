// `assert.CallTracker`.

import { codedError, expectInteger, invalidValue } from "../errors/codes.js";
import { AssertionError } from "./assertion_error.js";
import { process } from "./process.js";

/** @typedef {{ name: string, expected: number, calls: object[], stack: Error }} Tracked */

export class CallTracker {
  /** @type {Map<unknown, Tracked>} */
  #tracked = new Map();

  /** @param {unknown} wrapper */
  #find(wrapper) {
    const tracked = this.#tracked.get(wrapper);
    if (!tracked) throw invalidValue("tracked", wrapper, "is not a tracked function");
    return tracked;
  }

  /** @param {any} [original] Or, alone, the count. @param {number} [expected] @returns {Function} */
  calls(original = () => {}, expected = 1) {
    if (process._exiting)
      throw codedError(
        Error,
        "ERR_UNAVAILABLE_DURING_EXIT",
        "Cannot call function in process exit handler",
      );
    if (typeof original === "number") return this.calls(undefined, original);
    expectInteger(expected, "expected", 1, 2 ** 32 - 1);
    /** @type {Tracked} */
    const tracked = { name: original.name || "calls", expected, calls: [], stack: new Error() };
    /** @type {ProxyHandler<Function> & { __proto__: null }} */
    const traps = {
      __proto__: null,
      apply(_, thisArg, args) {
        tracked.calls.push(Object.freeze({ thisArg, arguments: Object.freeze(args.slice()) }));
        return Reflect.apply(original, thisArg, args);
      },
    };
    const wrapper = new Proxy(original, traps);
    this.#tracked.set(wrapper, tracked);
    return wrapper;
  }

  /** @param {Function} wrapper */
  getCalls(wrapper) {
    return Object.freeze([...this.#find(wrapper).calls]);
  }

  /** @param {Function} [wrapper] */
  reset(wrapper) {
    for (const each of wrapper === undefined ? this.#tracked.values() : [this.#find(wrapper)])
      each.calls = [];
  }

  report() {
    const wrong = [...this.#tracked.values()].filter(
      ({ calls, expected }) => calls.length !== expected,
    );
    return wrong.map(({ name, expected, calls: { length: actual }, stack }) => ({
      message: `Expected the ${name} function to be executed ${expected} time(s) but was executed ${actual} time(s).`,
      actual,
      expected,
      operator: name,
      stack,
    }));
  }

  verify() {
    const wrong = this.report();
    if (wrong.length === 0) return;
    const general = "Functions were not called the expected number of times";
    throw new AssertionError({ message: wrong.length === 1 ? wrong[0].message : general });
  }
}
