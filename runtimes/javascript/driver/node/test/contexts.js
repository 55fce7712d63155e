// What the function of a test or of a suite is given.

import { expectInteger } from "../../errors/codes.js";
import { assert } from "../assert.js";
import { describeTest, markOf } from "./declaration.js";
import { failure } from "./failure.js";
import { MockTracker } from "./mock.js";

/** @typedef {import("./tree.js").Test} Test */

const ASSERTIONS = `deepEqual deepStrictEqual doesNotMatch doesNotReject doesNotThrow equal fail
  ifError match notDeepEqual notDeepStrictEqual notEqual notStrictEqual rejects strictEqual throws ok`;

export class SuiteContext {
  #suite;

  /** @param {Test} suite */
  constructor(suite) {
    this.#suite = suite;
  }

  get signal() {
    return this.#suite.controller.signal;
  }

  get name() {
    return this.#suite.name;
  }

  get fullName() {
    return this.#suite.fullName;
  }
}

export class TestContext extends SuiteContext {
  #test;
  /** @type {Record<string, Function> | undefined} */
  #assert;

  /** @param {Test} test */
  constructor(test) {
    super(test);
    this.#test = test;
  }

  get error() {
    return this.#test.error ?? null;
  }

  get passed() {
    return this.#test.passed && !this.#test.error;
  }

  get mock() {
    return (this.#test.mock ??= new MockTracker());
  }

  get assert() {
    /** @param {string} name @returns {[string, Function]} */
    const counted = (name) => [
      name,
      (/** @type {unknown[]} */ ...args) => {
        this.#count();
        return Reflect.apply(Reflect.get(assert, name), assert, args);
      },
    ];
    return (this.#assert ??= Object.fromEntries(ASSERTIONS.split(/\s+/).map(counted)));
  }

  #count() {
    if (this.#test.plan) this.#test.plan.actual++;
  }

  /** @param {number} count */
  plan(count) {
    if (this.#test.plan) throw failure("cannot set plan more than once", "testCodeFailure");
    this.#test.plan = { expected: expectInteger(count, "count", 0, 2 ** 32 - 1), actual: 0 };
  }

  /** @param {string} message */
  diagnostic(message) {
    this.#test.diagnostics.push(message);
  }

  /** @param {unknown} value */
  runOnly(value) {
    this.#test.runsOnlyMarked = Boolean(value);
  }

  /** @param {string} [message] */
  skip(message) {
    this.#test.skip = markOf(message || true);
  }

  /** @param {string} [message] */
  todo(message) {
    this.#test.todo = markOf(message || true);
  }

  /** @param {unknown[]} args */
  test(...args) {
    this.#count();
    return this.#test.add(describeTest(args)).finished;
  }

  /** @param {Function} body @param {object} [options] */
  before(body, options) {
    this.#test.addHook("before", body, options);
  }

  /** @param {Function} body @param {object} [options] */
  after(body, options) {
    this.#test.addHook("after", body, options);
  }

  /** @param {Function} body @param {object} [options] */
  beforeEach(body, options) {
    this.#test.addHook("beforeEach", body, options);
  }

  /** @param {Function} body @param {object} [options] */
  afterEach(body, options) {
    this.#test.addHook("afterEach", body, options);
  }
}
