// `assert`.

import { expectFunction, invalidType } from "../errors/codes.js";
import { inspect } from "../inspect/inspect.js";
import { AssertionError } from "./assertion_error.js";
import { isDeepEqual, looselyEqual } from "./equality.js";

/** @typedef {{ actual?: unknown, expected?: unknown, operator: string }} Details */
/** @typedef {{ error: any } | undefined} Outcome */

/** @param {unknown} message The user's. @param {Details} details @param {string} [usual] @returns {never} */
function raise(message, details, usual) {
  if (message instanceof Error) throw message;
  const error = new AssertionError({ ...details, message: message ?? usual });
  throw Object.assign(error, { generatedMessage: message === undefined || message === null });
}

/** @param {string} operator @param {(actual: any, expected: any) => boolean} holds */
function comparison(operator, holds) {
  return (
    /** @type {unknown} */ actual,
    /** @type {unknown} */ expected,
    /** @type {unknown} */ message,
  ) => {
    if (!holds(actual, expected)) raise(message, { actual, expected, operator });
  };
}

/** @param {"match" | "doesNotMatch"} operator @param {string} complaint */
function matching(operator, complaint) {
  return (
    /** @type {unknown} */ actual,
    /** @type {RegExp} */ expected,
    /** @type {unknown} */ message,
  ) => {
    if (!(expected instanceof RegExp))
      throw invalidType("regexp", "an instance of RegExp", expected);
    if (typeof actual === "string" && expected.test(actual) === (operator === "match")) return;
    const usual = `The input ${complaint} the regular expression ${expected}. Input:\n\n${inspect(actual)}\n`;
    raise(message, { actual, expected, operator }, usual);
  };
}

/** @param {any} error @param {any} expected @returns {string | undefined} Why it is another error. */
function mismatch(error, expected) {
  if (expected instanceof RegExp) {
    if (expected.test(String(error))) return undefined;
    return `The input did not match the regular expression ${expected}. Input:\n\n${inspect(String(error))}\n`;
  }
  if (typeof expected === "function") {
    if (expected.prototype !== undefined && error instanceof expected) return undefined;
    if (expected === Error || expected.prototype instanceof Error) {
      const got = `"${error?.constructor?.name}"\n\nError message:\n\n${error?.message}`;
      return `The error is expected to be an instance of "${expected.name}". Received ${got}`;
    }
    const verdict = expected.call({}, error);
    if (verdict === true) return undefined;
    return `The validation function is expected to return "true". Received ${inspect(verdict)}\n\nCaught error:\n\n${error}`;
  }
  const keys = [
    ...Object.keys(expected),
    ...(expected instanceof Error ? ["name", "message"] : []),
  ];
  const wrong = keys.find((key) => {
    const [got, wanted] = [error?.[key], expected[key]];
    if (typeof got === "string" && wanted instanceof RegExp) return !wanted.test(got);
    return !(key in Object(error)) || !isDeepEqual(got, wanted, true);
  });
  return (
    wrong &&
    `Expected the error's "${wrong}" to be ${inspect(expected[wrong])}. Received ${inspect(error?.[wrong])}`
  );
}

/** @param {"throws" | "rejects"} operator @param {Outcome} outcome @param {any[]} rest */
function expectError(operator, outcome, rest) {
  const [expected, message] = typeof rest[0] === "string" ? [undefined, rest[0]] : rest;
  if (!outcome) {
    const what = `${operator === "throws" ? "exception" : "rejection"}${expected?.name ? ` (${expected.name})` : ""}`;
    raise(`Missing expected ${what}${message ? `: ${message}` : "."}`, { expected, operator });
  }
  const reason = expected && mismatch(outcome.error, expected);
  if (reason) raise(message, { actual: outcome.error, expected, operator }, reason);
}

/** @param {"doesNotThrow" | "doesNotReject"} operator @param {Outcome} outcome @param {any[]} rest */
function expectNoError(operator, outcome, rest) {
  if (!outcome) return;
  const [expected, message] = typeof rest[0] === "string" ? [undefined, rest[0]] : rest;
  if (expected && mismatch(outcome.error, expected)) throw outcome.error;
  const what = `${operator === "doesNotThrow" ? "exception" : "rejection"}${message ? `: ${message}` : "."}`;
  raise(`Got unwanted ${what}\nActual message: "${outcome.error?.message}"`, {
    actual: outcome.error,
    expected,
    operator,
  });
}

/** @param {() => unknown} action @returns {Outcome} */
function outcomeOf(action) {
  expectFunction(action, "fn");
  try {
    action();
    return undefined;
  } catch (error) {
    return { error };
  }
}

/** @param {any} action A promise, or a function that returns one. @returns {Promise<Outcome>} */
function eventualOutcomeOf(action) {
  const promise = typeof action === "function" ? action() : action;
  if (typeof promise?.then !== "function")
    throw invalidType("promiseFn", "of type function or an instance of Promise", promise);
  return Promise.resolve(promise).then(
    () => undefined,
    (error) => ({ error }),
  );
}

/** @param {unknown} value @param {unknown} [message] */
function ok(value, message) {
  if (!value)
    raise(
      message,
      { actual: value, expected: true, operator: "==" },
      "The expression evaluated to a falsy value",
    );
}

const methods = {
  AssertionError,
  ok,
  /** @param {unknown} [message] */
  fail: (message) => raise(message, { operator: "fail" }, "Failed"),
  equal: comparison("==", looselyEqual),
  notEqual: comparison("!=", (a, b) => !looselyEqual(a, b)),
  strictEqual: comparison("strictEqual", Object.is),
  notStrictEqual: comparison("notStrictEqual", (a, b) => !Object.is(a, b)),
  deepEqual: comparison("deepEqual", (a, b) => isDeepEqual(a, b, false)),
  notDeepEqual: comparison("notDeepEqual", (a, b) => !isDeepEqual(a, b, false)),
  deepStrictEqual: comparison("deepStrictEqual", (a, b) => isDeepEqual(a, b, true)),
  notDeepStrictEqual: comparison("notDeepStrictEqual", (a, b) => !isDeepEqual(a, b, true)),
  match: matching("match", "did not match"),
  doesNotMatch: matching("doesNotMatch", "was expected to not match"),
  /** @param {() => unknown} action @param {unknown[]} rest */
  throws: (action, ...rest) => expectError("throws", outcomeOf(action), rest),
  /** @param {() => unknown} action @param {unknown[]} rest */
  doesNotThrow: (action, ...rest) => expectNoError("doesNotThrow", outcomeOf(action), rest),
  /** @param {unknown} action @param {unknown[]} rest */
  rejects: async (action, ...rest) => expectError("rejects", await eventualOutcomeOf(action), rest),
  /** @param {unknown} action @param {unknown[]} rest */
  doesNotReject: async (action, ...rest) =>
    expectNoError("doesNotReject", await eventualOutcomeOf(action), rest),
  /** @param {any} value */
  ifError(value) {
    if (value === null || value === undefined) return;
    const what = typeof value.message === "string" ? value.message : inspect(value);
    raise(`ifError got unwanted exception: ${what}`, {
      actual: value,
      expected: null,
      operator: "ifError",
    });
  },
};

export const strict = Object.assign(ok.bind(undefined), methods, {
  equal: methods.strictEqual,
  notEqual: methods.notStrictEqual,
  deepEqual: methods.deepStrictEqual,
  notDeepEqual: methods.notDeepStrictEqual,
});
Object.assign(strict, { strict });

export const assert = Object.assign(ok, methods, { strict });
