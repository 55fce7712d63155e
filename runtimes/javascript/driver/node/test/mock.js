// `mock`: functions and methods that record their calls.

import {
  expectFunction,
  expectInteger,
  expectObject,
  expectType,
  invalidType,
  invalidValue,
} from "../../errors/codes.js";
import { host } from "../../host.js";
import { MockTimers } from "./mock_timers.js";

/**
 * @typedef {object} Behaviour
 * @property {Function} original
 * @property {Function} implementation
 * @property {number} times After this many calls it is restored.
 * @property {[object, PropertyKey, PropertyDescriptor]} [replaced] For a method, what it was.
 */

/** @param {Behaviour} behaviour */
function restore(behaviour) {
  if (behaviour.replaced) Object.defineProperty(...behaviour.replaced);
  else behaviour.implementation = behaviour.original;
}

class MockFunctionContext {
  /** @type {object[]} */
  #calls = [];
  /** @type {Map<number, Function>} By the number of the call. */
  #once = new Map();
  #behaviour;

  /** @param {Behaviour} behaviour */
  constructor(behaviour) {
    this.#behaviour = behaviour;
  }

  /** @param {Behaviour} behaviour @returns {any} The function that stands in for the original. */
  static create(behaviour) {
    const context = new MockFunctionContext(behaviour);
    return new Proxy(behaviour.original, {
      apply: (_, self, args) =>
        context.#call({ arguments: args, this: self }, (body) => Reflect.apply(body, self, args)),
      construct: (target, args, made) =>
        context.#call({ arguments: args, target }, (body) => Reflect.construct(body, args, made)),
      get: (target, key, receiver) =>
        key === "mock" ? context : Reflect.get(target, key, receiver),
    });
  }

  /** @param {{ arguments: unknown[], this?: unknown, target?: Function }} call @param {(body: Function) => any} run */
  #call(call, run) {
    const number = this.#calls.length;
    const body = this.#once.get(number) ?? this.#behaviour.implementation;
    this.#once.delete(number);
    if (number + 1 === this.#behaviour.times) this.restore();
    let result, error;
    try {
      return (result = run(body));
    } catch (thrown) {
      throw (error = thrown);
    } finally {
      const { target } = call;
      const self = target ? result : call.this;
      const outcome = { error, result, stack: new Error(), target, this: self };
      this.#calls.push({ __proto__: null, arguments: call.arguments, ...outcome });
    }
  }

  get calls() {
    return [...this.#calls];
  }

  callCount() {
    return this.#calls.length;
  }

  /** @param {Function} implementation */
  mockImplementation(implementation) {
    expectFunction(implementation, "implementation");
    this.#behaviour.implementation = implementation;
  }

  /** @param {Function} implementation @param {number} [onCall] */
  mockImplementationOnce(implementation, onCall = this.#calls.length) {
    expectFunction(implementation, "implementation");
    expectInteger(onCall, "onCall", this.#calls.length, Number.MAX_SAFE_INTEGER);
    this.#once.set(onCall, implementation);
  }

  restore() {
    restore(this.#behaviour);
  }

  resetCalls() {
    this.#calls = [];
  }
}

/** @param {unknown} value */
const isOptions = (value) => typeof value === "object" && value !== null;

/** @param {any} options */
function timesOf(options) {
  expectObject(options, "options");
  const { times = Infinity } = options;
  if (times === Infinity) return times;
  return expectInteger(times, "options.times", 1, Number.MAX_SAFE_INTEGER);
}

/** @param {object | null} object @param {PropertyKey} key @returns {PropertyDescriptor | undefined} */
const findDescriptor = (object, key) =>
  object === null
    ? undefined
    : (Object.getOwnPropertyDescriptor(object, key) ??
      findDescriptor(Object.getPrototypeOf(object), key));

export class MockTracker {
  /** @type {Behaviour[]} */
  #mocks = [];
  /** @type {MockTimers | undefined} */
  #timers;

  /** Restores what it can without running the user's code, or throwing. @param {MockTracker} tracker */
  static abandon(tracker) {
    for (const { replaced } of tracker.#mocks.toReversed())
      if (replaced && !host.proxyTarget(replaced[0])) Reflect.defineProperty(...replaced);
    tracker.#timers?.reset();
  }

  get timers() {
    return (this.#timers ??= new MockTimers());
  }

  /** @param {Behaviour} behaviour */
  #track(behaviour) {
    this.#mocks.push(behaviour);
    return MockFunctionContext.create(behaviour);
  }

  /** @param {any} [original] @param {any} [implementation] @param {any} [options] @returns {any} */
  fn(original = function () {}, implementation = original, options = {}) {
    if (isOptions(original)) return this.fn(undefined, undefined, original);
    if (isOptions(implementation)) return this.fn(original, undefined, implementation);
    expectFunction(original, "original");
    expectFunction(implementation, "implementation");
    return this.#track({ original, implementation, times: timesOf(options) });
  }

  /** @param {any} object @param {any} name @param {any} [implementation] @param {any} [options] @returns {any} */
  method(object, name, implementation, options = {}) {
    if (isOptions(implementation)) return this.method(object, name, undefined, implementation);
    if (typeof name !== "string" && typeof name !== "symbol")
      throw invalidType("methodName", "one of type string or symbol", name);
    if (Object(object) !== object) throw invalidType("object", "of type object", object);
    if (implementation !== undefined) expectFunction(implementation, "implementation");
    const times = timesOf(options);
    const { getter = false, setter = false } = options;
    expectType(getter, "options.getter", "boolean");
    expectType(setter, "options.setter", "boolean");
    if (getter && setter)
      throw invalidValue("options.setter", setter, "cannot be used with 'options.getter'");
    const descriptor = findDescriptor(object, name);
    const part = getter ? "get" : setter ? "set" : "value";
    // A module's function that is made on first use is a method all the same.
    const original = part === "value" && descriptor?.get ? object[name] : descriptor?.[part];
    if (!descriptor || typeof original !== "function")
      throw invalidValue("methodName", original, "must be a method");
    const before = findDescriptor(object, name) ?? descriptor;
    if (!(part in before)) throw invalidValue("methodName", undefined, "must be a method");
    const mock = this.#track({
      original,
      implementation: implementation ?? original,
      times,
      replaced: [object, name, before],
    });
    Object.defineProperty(object, name, { ...before, [part]: mock });
    return mock;
  }

  /** @param {"getter" | "setter"} kind @param {any[]} args */
  #accessor(kind, [object, name, implementation, options = {}]) {
    if (isOptions(implementation)) [implementation, options] = [undefined, implementation];
    expectObject(options, "options");
    if (options[kind] === false) throw invalidValue(`options.${kind}`, false, "cannot be false");
    return this.method(object, name, implementation, { [kind]: true, ...options });
  }

  /** @param {unknown[]} args */
  getter(...args) {
    return this.#accessor("getter", args);
  }

  /** @param {unknown[]} args */
  setter(...args) {
    return this.#accessor("setter", args);
  }

  reset() {
    this.restoreAll();
    this.#timers?.reset();
    this.#mocks = [];
  }

  restoreAll() {
    for (const behaviour of this.#mocks.toReversed()) restore(behaviour);
  }
}
