// `assert`.

import { brandOf } from "../engine.js";
import {
  codedError,
  expectArguments,
  expectFunction,
  invalidType,
  invalidValue,
  received,
} from "../errors/codes.js";
import { inspect } from "../inspect/inspect.js";
import { defineLazy, loadDriverFile } from "../modules/lazy.js";
import { AssertionError, messages } from "./assertion_error.js";
import { isDeepEqual, looselyEqual } from "./equality.js";
import { process } from "./process.js";

/** @typedef {{ actual?: unknown, expected?: unknown, operator: string, stackStartFn?: Function }} Details */
/** @typedef {{ error: any } | undefined} Outcome */

/** @param {unknown} value @returns {value is RegExp} Even one of a `vm` context. */
const isRegExp = (value) => brandOf(value) === "RegExp";

/** @param {unknown} message The user's. @param {Details} details @param {string} [usual] @returns {never} */
function raise(message, details, usual) {
  if (message instanceof Error) throw message;
  const error = new AssertionError({ ...details, message: message ?? usual });
  throw Object.assign(error, { generatedMessage: message === undefined || message === null });
}

/** @param {string} operator @param {(actual: any, expected: any) => boolean} holds */
function comparison(operator, holds) {
  return (/** @type {unknown[]} */ ...given) => {
    expectArguments(given.length, "actual", "expected");
    const [actual, expected, message] = given;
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
    if (!isRegExp(expected)) throw invalidType("regexp", "an instance of RegExp", expected);
    if (typeof actual === "string" && expected.test(actual) === (operator === "match")) return;
    const usual =
      typeof actual === "string"
        ? `The input ${complaint} the regular expression ${expected}. Input:\n\n${inspect(actual)}\n`
        : `The "string" argument must be of type string. Received type ${typeof actual} (${inspect(actual)})`;
    raise(message, { actual, expected, operator }, usual);
  };
}

/** @param {any} error @param {any} expected @returns {string | undefined} Why it is another error. */
function mismatch(error, expected) {
  if (isRegExp(expected)) {
    if (expected.test(String(error))) return undefined;
    return `The input did not match the regular expression ${expected}. Input:\n\n${inspect(String(error))}\n`;
  }
  if (typeof expected === "function") {
    if (expected.prototype !== undefined && error instanceof expected) return undefined;
    if (expected === Error || expected.prototype instanceof Error)
      return messages().describeWrongClass(error, expected);
    const verdict = expected.call({}, error);
    return verdict === true ? undefined : messages().describeVerdict(error, expected, verdict);
  }
  if (typeof error !== "object" || error === null)
    return messages().describe(error, expected, "deepStrictEqual");
  const keys = [
    ...Object.keys(expected),
    ...(expected instanceof Error ? ["name", "message"] : []),
  ];
  if (keys.length === 0) throw invalidValue("error", expected, "may not be an empty object");
  const wrong = keys.find((key) => {
    const [got, wanted] = [error?.[key], expected[key]];
    if (typeof got === "string" && isRegExp(wanted)) return !wanted.test(got);
    return !(key in Object(error)) || !isDeepEqual(got, wanted, true);
  });
  return wrong === undefined ? undefined : messages().describeWrongKeys(error, expected, keys);
}

/** @param {Outcome} outcome @param {any[]} rest What is expected, which may be left out, and a message. */
function readExpectation(outcome, rest) {
  const [first] = rest;
  const isMessage = typeof first === "string" && rest.length === 1;
  if (!isMessage && first !== undefined && first !== null && Object(first) !== first)
    throw invalidType(
      "error",
      "of type function or an instance of Error, RegExp, or Object",
      first,
    );
  if (!isMessage) return rest;
  if (outcome && (outcome.error === first || outcome.error?.message === first)) {
    const subject = outcome.error === first ? "error" : "error message";
    const message = `The "error/message" argument is ambiguous. The ${subject} "${first}" is identical to the message.`;
    throw codedError(TypeError, "ERR_AMBIGUOUS_ARGUMENT", message);
  }
  return [undefined, first];
}

/** @param {"throws" | "rejects"} operator @param {Outcome} outcome @param {any[]} rest */
function expectError(operator, outcome, rest) {
  const [expected, message] = readExpectation(outcome, rest);
  if (!outcome) {
    const what = `${operator === "throws" ? "exception" : "rejection"}${expected?.name ? ` (${expected.name})` : ""}`;
    raise(`Missing expected ${what}${message ? `: ${message}` : "."}`, { expected, operator });
  }
  const reason = expected && mismatch(outcome.error, expected);
  if (reason) raise(message, { actual: outcome.error, expected, operator }, reason);
}

/** @param {unknown} error @param {any} expected A pattern, a class or a test. */
function isExpected(error, expected) {
  if (isRegExp(expected)) return expected.test(String(error));
  if (expected.prototype !== undefined && error instanceof expected) return true;
  return (
    !(expected === Error || expected.prototype instanceof Error) &&
    expected.call({}, error) === true
  );
}

/** @param {"doesNotThrow" | "doesNotReject"} operator @param {Outcome} outcome @param {any[]} rest */
function expectNoError(operator, outcome, rest) {
  if (!outcome) return;
  const [expected, message] = typeof rest[0] === "string" ? [undefined, rest[0]] : rest;
  if (expected && typeof expected !== "function" && !isRegExp(expected))
    throw invalidType("expected", "of type function or an instance of RegExp", expected);
  if (expected && !isExpected(outcome.error, expected)) throw outcome.error;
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
  const isThenable = typeof promise?.then === "function" && typeof promise.catch === "function";
  if (!isThenable || typeof promise !== "object") {
    if (promise === action)
      throw invalidType("promiseFn", "of type function or an instance of Promise", promise);
    const message = `Expected instance of Promise to be returned from the "promiseFn" function but got ${received(promise)}.`;
    throw codedError(TypeError, "ERR_INVALID_RETURN_VALUE", message);
  }
  return Promise.resolve(promise).then(
    () => undefined,
    (error) => ({ error }),
  );
}

/** @param {unknown} value @param {unknown} [message] */
function ok(value, message) {
  if (value) return;
  const details = { actual: value, expected: true, operator: "==" };
  if (arguments.length === 0)
    raise(undefined, details, "No value argument passed to `assert.ok()`");
  raise(message, details, (message ?? null) === null ? messages().describeFalsy() : undefined);
}

let hasWarnedOfFail = false;

const methods = {
  AssertionError,
  ok,
  /** @param {any[]} given A message, or in the old form two values, a message and an operator. */
  fail(...given) {
    if (given.length < 2) raise(given[0], { operator: "fail" }, "Failed");
    if (!hasWarnedOfFail) {
      const warning =
        "assert.fail() with more than one argument is deprecated. Please use assert.strictEqual() instead or only pass a message.";
      process.emitWarning(warning, "DeprecationWarning", "DEP0094");
    }
    hasWarnedOfFail = true;
    const [actual, expected, message, operator = given.length === 2 ? "!=" : "fail", stackStartFn] =
      given;
    raise(message, { actual, expected, operator, stackStartFn });
  },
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
    const what =
      typeof value.message === "string"
        ? value.message || (value.constructor?.name ?? "")
        : inspect(value);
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

for (const each of [assert, strict])
  defineLazy(each, { CallTracker: () => loadDriverFile("node/call_tracker.js").CallTracker });
