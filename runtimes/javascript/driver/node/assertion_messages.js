// The messages of assertions that fail, worded and laid out as Node's are.

import { textOf } from "../errors/report.js";
import { recordedFrames } from "../errors/stack.js";
import { inspect } from "../inspect/inspect.js";
import { defineHidden, defineVisible } from "../properties.js";

const SHORT_VALUES = 12;
const TERMINAL_WIDTH = 80;
/** To list all of a large buffer would take minutes. */
const MOST_ITEMS = 2000;
const MOST_LINES = 50;
/** How far from the engine's position the call of `assert` is looked for. */
const REACH = 2000;
const SKIPPED = "...";

/** @param {unknown} value */
const show = (value) =>
  inspect(value, {
    colors: false,
    compact: false,
    customInspect: false,
    depth: 1000,
    getters: true,
    maxArrayLength: MOST_ITEMS,
    showHidden: false,
    showProxy: false,
    sorted: true,
  });

/** @param {string} text */
function cutShort(text) {
  const lines = text.split("\n");
  return lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 4), SKIPPED].join("\n") : text;
}

/**
 * Lines that both values have, without their middle if they are many.
 * @param {string[]} lines @param {number} before @param {number} after How many to keep at each end.
 */
function context(lines, before, after) {
  const shown = lines.map((line) => `  ${line}`);
  if (shown.length <= before + after + (before === after ? 1 : 0)) return shown;
  return [...shown.slice(0, before), SKIPPED, ...shown.slice(-after)];
}

/** Compares line by line, once the ending that they share is set aside. @param {string[]} ours @param {string[]} theirs */
function diff(ours, theirs) {
  /** @type {string[]} */
  const ending = [];
  while (ours.length > 0 && ours.at(-1) === theirs.at(-1)) {
    ending.push(/** @type {string} */ (ours.pop()));
    theirs.pop();
  }
  /** @type {string[][]} */
  const [lines, same, removed] = [[], [], []];
  const length = Math.max(ours.length, theirs.length);
  for (let at = 0; at < length; at++) {
    const [actual, expected] = [ours[at], theirs[at]];
    // A last entry lacks the comma that it has when another follows.
    if (actual === expected || actual === `${expected},` || `${actual},` === expected) {
      lines.push(...removed.splice(0));
      same.push(actual.length > expected.length ? actual : expected);
      continue;
    }
    lines.push(...context(same.splice(0), 2, 2));
    if (actual !== undefined) lines.push(`+ ${actual}`);
    if (expected !== undefined) removed.push(`- ${expected}`);
    if (lines.length + removed.length > MOST_LINES && at < length - 2)
      return [...lines, SKIPPED, ...removed, SKIPPED];
  }
  return [
    ...lines,
    ...removed,
    ...context(same.slice(0, 2), 2, 2),
    ...context(ending.toReversed(), 1, 3),
  ];
}

/** @param {string} ours @param {string} theirs Two short lines. @returns {string} A mark under the first difference. */
function marker(ours, theirs) {
  let at = 0;
  while (ours[at] === theirs[at]) at++;
  return at > 2 ? `\n  ${" ".repeat(at)}^` : "";
}

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null;

/** @param {unknown} actual @param {unknown} expected @param {string} operator */
function describeDifference(actual, expected, operator) {
  const [ours, theirs] = [show(actual), show(expected)];
  const byReference =
    operator === "strictEqual" &&
    Object(actual) === actual &&
    typeof actual === typeof expected &&
    expected !== null;
  const heading = byReference
    ? 'Expected "actual" to be reference-equal to "expected":'
    : `Expected values to be strictly ${operator === "strictEqual" ? "equal" : "deep-equal"}:`;
  if (ours === theirs && /^ *\.\.\. \d+ more items?,?$/m.test(ours))
    return `${heading}\n\nThey do not differ in the first ${MOST_ITEMS} items of any list.\n`;
  if (ours === theirs)
    return `Values have same structure but are not reference-equal:\n\n${cutShort(ours)}\n`;
  const width = (ours + theirs).includes("\n") ? Infinity : ours.length + theirs.length;
  if (
    width <= SHORT_VALUES &&
    !isObject(actual) &&
    !isObject(expected) &&
    (actual !== 0 || expected !== 0)
  )
    return `${heading}\n\n${ours} !== ${theirs}\n`;
  const mark =
    width > SHORT_VALUES && width < TERMINAL_WIDTH && !byReference ? marker(ours, theirs) : "";
  const lines = diff(ours.split("\n"), theirs.split("\n"));
  const note = lines.includes(SKIPPED) ? " ... Lines skipped" : "";
  return `${heading}\n+ actual - expected${note}\n\n${lines.join("\n")}${mark}`;
}

/** @param {unknown} value @param {number} longest */
function showUpTo(value, longest) {
  const text = show(value);
  return text.length > longest ? `${text.slice(0, longest - SKIPPED.length)}${SKIPPED}` : text;
}

/** @param {string} heading @param {unknown} value */
function describeSameness(heading, value) {
  const shown = cutShort(show(value));
  if (shown.includes("\n")) return `${heading}\n\n${shown}\n`;
  return `${heading}${shown.length > 5 ? "\n\n" : " "}${shown}`;
}

/** Two errors always differ in their stacks, which are not compared. @param {Error} error */
function withoutStack(error) {
  const copy = Object.create(Object.getPrototypeOf(error));
  for (const [key, value] of Object.entries(error)) defineVisible(copy, key, value);
  const cause = Object.hasOwn(error, "cause") && { cause: error.cause };
  const shown = Object.keys(copy);
  const hidden = Object.entries({ message: error.message, stack: undefined, ...cause });
  return defineHidden(copy, Object.fromEntries(hidden.filter(([key]) => !shown.includes(key))));
}

/** @param {unknown} first @param {unknown} second @param {string} operator */
export function describe(first, second, operator) {
  const areErrors = first instanceof Error && second instanceof Error;
  const [actual, expected] = areErrors
    ? [withoutStack(first), withoutStack(second)]
    : [first, second];
  if (operator === "strictEqual" || operator === "deepStrictEqual")
    return describeDifference(actual, expected, operator);
  if (operator === "notDeepStrictEqual")
    return describeSameness('Expected "actual" not to be strictly deep-equal to:', actual);
  if (operator === "notStrictEqual") {
    const claim =
      Object(actual) === actual
        ? 'not to be reference-equal to "expected"'
        : "to be strictly unequal to";
    return describeSameness(`Expected "actual" ${claim}:`, actual);
  }
  const [ours, theirs] = [showUpTo(actual, 512), showUpTo(expected, 512)];
  if (operator === "deepEqual")
    return `Expected values to be loosely deep-equal:\n\n${ours}\n\nshould loosely deep-equal\n\n${theirs}`;
  if (operator !== "notDeepEqual") return `${ours} ${operator} ${theirs}`;
  return ours === theirs
    ? `Expected "actual" not to be loosely deep-equal to:\n\n${showUpTo(actual, 1024)}`
    : `Expected values not to be loosely deep-equal:\n\n${ours}\n\nshould not loosely deep-equal\n\n${theirs}`;
}

/** @param {any} error @param {Function} expected */
export function describeWrongClass(error, expected) {
  const opening = `The error is expected to be an instance of "${expected.name}". Received`;
  if (!(error instanceof Error)) return `${opening} "${inspect(error, { depth: -1 })}"`;
  const name = error.constructor?.name || error.name;
  const got =
    name === expected.name
      ? "an error with identical name but a different prototype."
      : `"${name}"`;
  return `${opening} ${got}${error.message ? `\n\nError message:\n\n${error.message}` : ""}`;
}

/** @param {unknown} error @param {Function} test @param {unknown} verdict */
export function describeVerdict(error, test, verdict) {
  const subject = `The ${test.name ? `"${test.name}" ` : ""}validation function`;
  const caught = error instanceof Error ? `\n\nCaught error:\n\n${error}` : "";
  return `${subject} is expected to return "true". Received ${inspect(verdict)}${caught}`;
}

// oxlint-disable-next-line no-extraneous-class -- the message shows its name
class Comparison {}

/** @param {any} error @param {any} expected @param {string[]} keys */
export function describeWrongKeys(error, expected, keys) {
  /** @param {string} key */
  const matches = (key) =>
    typeof error[key] === "string" &&
    expected[key] instanceof RegExp &&
    error[key].search(expected[key]) >= 0;
  /** @param {any} source */
  const partOf = (source) =>
    Object.assign(
      new Comparison(),
      Object.fromEntries(
        keys
          .filter((key) => key in source)
          .map((key) => [key, (matches(key) ? error : source)[key]]),
      ),
    );
  return describeDifference(partOf(error), partOf(expected), "deepStrictEqual");
}

/** @param {string} text @param {number} from Where a bracket opens. @returns {number} Just after it closes. */
function endOfBrackets(text, from) {
  const tokens = /(["'`])(?:\\.|(?!\1)[^\\])*\1|\/\/[^\n]*|\/\*.*?\*\/|[()]/gs;
  let depth = 0;
  for (const { 0: token, index } of text.slice(from, from + REACH).matchAll(tokens)) {
    depth += Number(token === "(") - Number(token === ")");
    if (depth === 0) return from + index + 1;
  }
  return from;
}

/** @returns {string | undefined} A message that quotes the call of `assert` that is failing, if it can be found. */
export function describeFalsy() {
  const place = recordedFrames(new Error()).find((frame) => frame.place)?.place;
  const text = place && textOf(place.file);
  if (!text) return undefined;
  // The engine's position is somewhere within the call.
  const lineStart = text
    .split("\n", place.line - 1)
    .reduce((sum, line) => sum + line.length + 1, 0);
  const position = lineStart + place.column - 1;
  const offset = Math.max(position - REACH, 0);
  const calls =
    /(?<![\p{L}\d_$.])(?:[\p{L}\d_$]+\.)*(?:assert|ok|strict)(?:\.call|\.apply)?(?=\()/gu;
  const around = [...text.slice(offset, position + TERMINAL_WIDTH).matchAll(calls)]
    .map(({ 0: callee, index }) => [
      offset + index,
      endOfBrackets(text, offset + index + callee.length),
    ])
    .findLast(([start, end]) => start <= position && position < end);
  if (!around) return undefined;
  const [start, end] = around;
  const indent = start - text.lastIndexOf("\n", start) - 1;
  const quoted = text
    .slice(start, end)
    .replaceAll(new RegExp(`\r?\n[ \t]{0,${indent}}`, "g"), "\n  ");
  return `The expression evaluated to a falsy value:\n\n  ${quoted}\n`;
}
