// Why a test failed, as reporters are told it.

import { codedError } from "../../errors/codes.js";
import { inspect } from "../../inspect/inspect.js";

/**
 * @typedef {"testCodeFailure" | "hookFailed" | "subtestsFailed" | "testTimeoutFailure"
 *   | "testAborted" | "cancelledByParent" | "parentAlreadyFinished" | "callbackAndPromisePresent"
 *   | "multipleCallbackInvocations" | "uncaughtException" | "unhandledRejection"} FailureType
 */

/** @typedef {Error & { code: string, failureType: FailureType, cause: any }} Failure */

/** The kinds whose cause is what the user's code threw. */
const WRAPPING = [
  "testCodeFailure",
  "hookFailed",
  "testAborted",
  "uncaughtException",
  "unhandledRejection",
];
/** The kinds that count as cancelled. */
export const CANCELLING = ["testTimeoutFailure", "testAborted", "cancelledByParent"];

/** @param {unknown} value @returns {value is any} Of any realm, or a `DOMException`. */
export const isError = (value) => Error.isError(value) || value instanceof Error;

/** @param {any} thrown */
function messageOf(thrown) {
  try {
    const text = isError(thrown) ? thrown.message : thrown;
    return typeof text === "string" ? text : inspect(text);
  } catch {
    return inspect(thrown, { customInspect: false });
  }
}

/** @param {any} cause @param {FailureType} failureType @returns {Failure} */
export function failure(cause, failureType) {
  const message = messageOf(cause);
  const error = codedError(Error, "ERR_TEST_FAILURE", message);
  error.stack = `Error [ERR_TEST_FAILURE]: ${message}`;
  return Object.assign(error, { failureType, cause });
}

/** @param {any} error @returns {error is Failure} */
export const isFailure = (error) =>
  Error.isError(error) && Object(error).code === "ERR_TEST_FAILURE" && "failureType" in error;

/** @param {any} error */
export const wrapsThrown = (error) => isFailure(error) && WRAPPING.includes(error.failureType);
