// Runs one function of the user's, a test's or a hook's, until it ends or is stopped.

import { contextWith, currentContext, runInContext } from "../../async_context.js";
import { expectSignal, invalidType, outOfRange } from "../../errors/codes.js";
import * as loop from "../../loop.js";
import { failure, isFailure } from "./failure.js";

/** @typedef {import("./failure.js").Failure} Failure */
/** @typedef {import("./tree.js").Test} Test */
/** @typedef {{ timeout?: number | null, signal?: any }} Limits */

const LONGEST_TIMEOUT = 2 ** 31 - 1;
/** The key of the attempt in an asynchronous context. */
const OWNER = {};

/** @returns {Attempt | undefined} The one whose function started the code that is running. */
export const currentAttempt = () => /** @type {any} */ (currentContext()?.get(OWNER));

/** @param {Limits} limits */
export function checkLimits({ timeout, signal }) {
  expectSignal(signal, "options.signal");
  if (timeout === undefined || timeout === null || timeout === Infinity) return;
  if (typeof timeout !== "number") throw invalidType("options.timeout", "of type number", timeout);
  if (!(timeout >= 0 && timeout <= LONGEST_TIMEOUT))
    throw outOfRange("options.timeout", `>= 0 && <= ${LONGEST_TIMEOUT}`, timeout);
}

/** @param {any} signal One that has aborted. @returns {Failure} */
export function abortFailure({ reason }) {
  const cause = reason || new Error("The test was aborted");
  return failure(cause, "testAborted");
}

export class Attempt {
  ended = false;
  /** @type {(outcome: Failure | undefined) => void} */
  #settle = () => {};
  /** @type {Promise<Failure | undefined>} */
  outcome = new Promise((resolve) => (this.#settle = resolve));
  /** @type {(() => void)[]} */
  #cleanups = [];

  /** @param {Test | undefined} test @param {Limits} limits */
  constructor(test, { timeout, signal }) {
    this.test = test;
    if (typeof timeout === "number" && timeout < Infinity) {
      const late = () =>
        this.end(failure(`test timed out after ${timeout}ms`, "testTimeoutFailure"));
      const timer = loop.schedule(late, Math.max(timeout, 1));
      loop.setReferenced(timer, false);
      this.#cleanups.push(() => loop.cancel(timer));
    }
    if (signal?.aborted) {
      this.end(abortFailure(signal));
    } else if (signal) {
      const abort = () => this.end(abortFailure(signal));
      signal.addEventListener("abort", abort);
      this.#cleanups.push(() => signal.removeEventListener("abort", abort));
    }
  }

  /** @param {Failure} [outcome] Only the first counts. */
  end(outcome) {
    if (this.ended) return;
    this.ended = true;
    for (const cleanup of this.#cleanups) cleanup();
    this.#settle(outcome);
  }

  /** @param {unknown} error */
  #throw(error) {
    this.end(isFailure(error) ? error : failure(error, "testCodeFailure"));
  }

  /**
   * @param {Function} body
   * @param {object} context Its `this` and its first argument.
   * @param {boolean} [mayTakeCallback]
   */
  run(body, context, mayTakeCallback = true) {
    if (this.ended) return this.outcome;
    const start = () => {
      if (mayTakeCallback && body.length === 2) return this.#runWithCallback(body, context);
      const result = Promise.resolve(Reflect.apply(body, context, [context]));
      return result.then(
        () => this.end(),
        (error) => this.#throw(error),
      );
    };
    try {
      runInContext(contextWith(OWNER, this), start);
    } catch (error) {
      this.#throw(error);
    }
    return this.outcome;
  }

  /** @param {Function} body @param {object} context */
  #runWithCallback(body, context) {
    let calls = 0;
    /** @param {unknown} error */
    const done = (error) => {
      if (++calls === 2)
        throw failure("callback invoked multiple times", "multipleCallbackInvocations");
      // What the function goes on to throw or return still counts.
      if (calls === 1) Promise.resolve().then(() => (error ? this.#throw(error) : this.end()));
    };
    const result = Reflect.apply(body, context, [context, done]);
    if (result instanceof Promise) {
      result.catch(() => {});
      this.end(
        failure("passed a callback but also returned a Promise", "callbackAndPromisePresent"),
      );
    }
  }
}
