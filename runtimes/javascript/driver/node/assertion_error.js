// `AssertionError`.

import { expectObject } from "../errors/codes.js";
import { coded } from "../errors/stack.js";
import { custom, inspect } from "../inspect/inspect.js";
import { loadDriverFile } from "../modules/lazy.js";
import { defineHidden } from "../properties.js";

const MOST_LINES = 10;
const LONGEST_TEXT = 512;

/** Only a failure needs them. @returns {typeof import("./assertion_messages.js")} */
export const messages = () => loadDriverFile("node/assertion_messages.js");

/** @param {unknown} value */
function shortened(value) {
  if (typeof value !== "string") return value;
  const lines = value.split("\n", MOST_LINES + 1);
  if (lines.length > MOST_LINES) return `${lines.slice(0, MOST_LINES).join("\n")}\n...`;
  return value.length > LONGEST_TEXT ? `${value.slice(0, LONGEST_TEXT)}...` : value;
}

export class AssertionError extends Error {
  /** @param {{ message?: unknown, actual?: unknown, expected?: unknown, operator?: string, stackStartFn?: Function }} details */
  constructor(details) {
    expectObject(details, "options");
    const { message, actual, expected, operator } = details;
    const generatedMessage = message === undefined || message === null;
    super(
      generatedMessage ? messages().describe(actual, expected, String(operator)) : String(message),
    );
    defineHidden(this, { name: "AssertionError" });
    Object.assign(this, { generatedMessage, code: "ERR_ASSERTION", actual, expected, operator });
    coded.add(this);
    if (details.stackStartFn) Object(Error).captureStackTrace(this, details.stackStartFn);
  }

  /** @param {number} _ @param {object} options The message has shown the values in full. */
  [custom](_, options) {
    const { actual, expected } = Object(this);
    try {
      Object.assign(this, { actual: shortened(actual), expected: shortened(expected) });
      return inspect(this, { ...options, customInspect: false, depth: 0 });
    } finally {
      Object.assign(this, { actual, expected });
    }
  }
}
