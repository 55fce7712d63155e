// `AssertionError`, and the message that it makes when it is given none.

import { expectObject } from "../errors/codes.js";
import { coded } from "../errors/stack.js";
import { custom, inspect } from "../inspect/inspect.js";

const SHORT_VALUES = 12;
/** To list all of a large buffer would take minutes. */
const MOST_ITEMS = 2000;
const LARGEST_DIFF = 250_000;

/** @param {unknown} value */
const show = (value) =>
  inspect(value, {
    compact: false,
    customInspect: false,
    depth: 1000,
    maxArrayLength: MOST_ITEMS,
    sorted: true,
    getters: true,
  });

/** @param {string} line A last entry lacks the comma that it has when another follows. */
const bare = (line) => line.replace(/,$/, "");

/** @param {string[]} actual @param {string[]} expected */
function diff(actual, expected) {
  const [ours, theirs] = [actual.map(bare), expected.map(bare)];
  const width = expected.length + 1;
  // The length of the longest common subsequence of each pair of suffixes, unless that is too much.
  const common = new Uint32Array(
    actual.length * width > LARGEST_DIFF ? 0 : (actual.length + 1) * width,
  );
  for (let a = common.length > 0 ? actual.length - 1 : -1; a >= 0; a--) {
    for (let e = expected.length - 1, at = a * width + e; e >= 0; e--, at--) {
      common[at] =
        ours[a] === theirs[e]
          ? common[at + width + 1] + 1
          : Math.max(common[at + width], common[at + 1]);
    }
  }
  const lines = [];
  for (let a = 0, e = 0; a < actual.length || e < expected.length;) {
    if (ours[a] === theirs[e]) {
      lines.push(`  ${actual[a].length > expected[e].length ? actual[a] : expected[e]}`);
      a++;
      e++;
    } else if (
      a < actual.length &&
      (e === expected.length ||
        (common.length > 0 ? common[(a + 1) * width + e] >= common[a * width + e + 1] : a <= e))
    ) {
      lines.push(`+ ${actual[a++]}`);
    } else {
      lines.push(`- ${expected[e++]}`);
    }
  }
  return lines.join("\n");
}

/** @param {unknown} actual @param {unknown} expected @param {string} operator */
function describeDifference(actual, expected, operator) {
  const [ours, theirs] = [show(actual), show(expected)];
  const objects = [actual, expected].filter((value) => Object(value) === value).length;
  let heading = `Expected values to be strictly ${operator === "strictEqual" ? "equal" : "deep-equal"}:`;
  if (operator === "strictEqual" && objects === 2)
    heading = 'Expected "actual" to be reference-equal to "expected":';
  if (ours === theirs && /^ *\.\.\. \d+ more items?,?$/m.test(ours))
    return `${heading}\n\nThey do not differ in the first ${MOST_ITEMS} items of any list.\n`;
  if (ours === theirs)
    return `Values have same structure but are not reference-equal:\n\n${ours}\n`;
  if (
    objects === 0 &&
    ours.length + theirs.length <= SHORT_VALUES &&
    (actual !== 0 || expected !== 0)
  ) {
    return `${heading}\n\n${ours} !== ${theirs}\n`;
  }
  return `${heading}\n+ actual - expected\n\n${diff(ours.split("\n"), theirs.split("\n"))}`;
}

/** @param {unknown} actual @param {unknown} expected @param {string} operator */
function describe(actual, expected, operator) {
  if (operator === "strictEqual" || operator === "deepStrictEqual")
    return describeDifference(actual, expected, operator);
  const shown = show(actual);
  const gap = shown.length > 5 ? "\n\n" : " ";
  switch (operator) {
    case "notStrictEqual":
      return `Expected "actual" to be strictly unequal to:${gap}${shown}`;
    case "notDeepStrictEqual":
      return `Expected "actual" not to be strictly deep-equal to:${gap}${shown}${shown.includes("\n") ? "\n" : ""}`;
    case "deepEqual":
      return `Expected values to be loosely deep-equal:\n\n${shown}\n\nshould loosely deep-equal\n\n${show(expected)}`;
    case "notDeepEqual":
      return `Expected "actual" not to be loosely deep-equal to:\n\n${shown}`;
    default:
      return `${shown} ${operator} ${show(expected)}`;
  }
}

export class AssertionError extends Error {
  /** @param {{ message?: unknown, actual?: unknown, expected?: unknown, operator?: string }} details */
  constructor(details) {
    expectObject(details, "options");
    const { message, actual, expected, operator } = details;
    const generatedMessage = message === undefined || message === null;
    super(generatedMessage ? describe(actual, expected, String(operator)) : String(message));
    Object.defineProperty(this, "name", {
      value: "AssertionError",
      writable: true,
      configurable: true,
    });
    Object.assign(this, { generatedMessage, code: "ERR_ASSERTION", actual, expected, operator });
    coded.add(this);
  }

  /** @param {number} _ @param {object} options The message has shown the values in full. */
  [custom](_, options) {
    return inspect(this, { ...options, customInspect: false, depth: 0 });
  }
}
