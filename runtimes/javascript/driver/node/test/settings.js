// What the options of `node` ask of a run of tests.

import { testOptions } from "../../commands/node_options.js";
import { codedError, invalidValue } from "../../errors/codes.js";
import { process } from "../process.js";

/** Set for a file that `run` starts, which then sends events in place of a report. */
export const CHILD_VARIABLE = "NODE_TEST_CONTEXT";

/** @param {string} text A pattern, or a literal such as `/sum/i`. @param {string} name */
export function patternOf(text, name) {
  const [, source = text, flags] = /^\/(.*)\/([a-z]*)$/s.exec(text) ?? [];
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw invalidValue(name, text, `is an invalid regular expression. ${Object(error).message}`);
  }
}

/** @param {string} name @returns {string[]} */
export const valuesOf = (name) => testOptions.get(name) ?? [];

function readReporters() {
  const [names, destinations] = ["--test-reporter", "--test-reporter-destination"].map(valuesOf);
  if (destinations.length === 0 && names.length <= 1)
    return [{ name: names[0] ?? "tap", destination: "stdout" }];
  if (names.length !== destinations.length) {
    const reason = "must match the number of specified '--test-reporter-destination'";
    throw invalidValue("--test-reporter", names, reason);
  }
  return names.map((name, at) => ({ name, destination: destinations[at] }));
}

export function readSettings() {
  const isChild = process.env[CHILD_VARIABLE] === "child-v8";
  return {
    isChild,
    only: testOptions.has("--test-only"),
    forceExit: testOptions.has("--test-force-exit"),
    patterns: valuesOf("--test-name-pattern").map((text) => patternOf(text, "--test-name-pattern")),
    reporters: isChild ? [] : readReporters(),
  };
}

/** @param {string} name @returns {number | undefined} */
export function countOf(name) {
  const text = valuesOf(name).at(-1);
  if (text !== undefined && !/^\d+$/.test(text))
    throw codedError(
      TypeError,
      "ERR_INVALID_ARG_VALUE",
      `${name} needs a whole number, not '${text}'`,
    );
  return Number(text) || undefined;
}
