// Gives errors the stack that V8 gives: a heading, then the user's frames and none of the driver's.

import { changeable, defineHidden } from "../properties.js";
import { originalPlace } from "./sources.js";

/** @typedef {{ name: string, place?: import("./sources.js").Place }} Frame */

const LIBRARY = "/usr/local/lib/";
const NAMELESS = new Set(["", "<eval>", "<anonymous>"]);

const engineStack = /** @type {(this: unknown) => unknown} */ (
  Object.getOwnPropertyDescriptor(Error.prototype, "stack")?.get
);
const engineCapture = Reflect.get(Error, "captureStackTrace");

/** @param {string} line @returns {Frame | undefined} */
function parseFrame(line) {
  const called = /^ {4}at (.*?) \((?:native|(.*):(\d+):(\d+))\)$/.exec(line);
  const [, name, file, row, column] = called ?? /^ {4}at ()(.*):(\d+):(\d+)$/.exec(line) ?? [];
  if (name === undefined) return undefined;
  return { name, place: file === undefined ? undefined : originalPlace(file, +row, +column) };
}

/** @param {string} stack As the engine writes it. */
function usersFrames(stack) {
  /** @type {Frame[]} */
  const frames = [];
  let callerIsUsers = false;
  // From the outermost call inwards, since a built-in is shown only if the user called it.
  for (const frame of stack.split("\n").map(parseFrame).toReversed()) {
    if (!frame) continue;
    if (frame.place) {
      callerIsUsers = !frame.place.file.startsWith(LIBRARY) && frame.place.file !== "<input>";
    }
    if (callerIsUsers) frames.push(frame);
  }
  return frames.toReversed();
}

/**
 * The frames that the engine recorded for an error. This runs none of the user's code.
 * @param {unknown} error
 */
export function recordedFrames(error) {
  const stack = Error.isError(error) ? engineStack.call(error) : undefined;
  return typeof stack === "string" ? usersFrames(stack) : [];
}

/** @param {Frame[]} frames */
export function formatFrames(frames) {
  const lines = frames.map(({ name, place }) => {
    const where = place ? `${place.file}:${place.line}:${place.column}` : "<anonymous>";
    return `\n    at ${NAMELESS.has(name) ? where : `${name} (${where})`}`;
  });
  return lines.join("");
}

/** @param {object} error @param {Frame[]} frames */
function withoutConstructors(error, frames) {
  const makers = new Set();
  for (let link = Object.getPrototypeOf(error); link; link = Object.getPrototypeOf(link)) {
    makers.add(Object.getOwnPropertyDescriptor(link, "constructor")?.value?.name);
  }
  return frames.slice(
    Math.max(
      frames.findIndex(({ name }) => !makers.has(name)),
      0,
    ),
  );
}

/** @type {WeakSet<object>} Errors of Node's own, whose heading shows their code. */
export const coded = new WeakSet();

/** @param {any} error */
function heading(error) {
  if (coded.has(error)) return `${error.name} [${error.code}]: ${error.message}`;
  return Error.prototype.toString.call(error);
}

/** @param {object} target @param {unknown} value */
function setStack(target, value) {
  Reflect.defineProperty(target, "stack", changeable(value, false));
}

// oxlint-disable-next-line no-extend-native -- the engine keeps its own accessor here
Object.defineProperty(Error.prototype, "stack", {
  configurable: true,
  get() {
    const recorded = Error.isError(this) ? engineStack.call(this) : undefined;
    // What a user's `Error.prepareStackTrace` returned is passed on as it is.
    if (typeof recorded !== "string" || !/^( {4}at |$)/.test(recorded)) return recorded;
    const stack = heading(this) + formatFrames(withoutConstructors(this, usersFrames(recorded)));
    setStack(this, stack);
    return stack;
  },
  set(value) {
    setStack(this, value);
  },
});

defineHidden(Error, {
  /** @param {any} target @param {Function} [below] */
  captureStackTrace(target, below) {
    /** @type {{ stack?: unknown }} */
    const captured = {};
    engineCapture(captured, below);
    const { stack } = captured;
    if (typeof stack !== "string") return setStack(target, stack);
    const frames = formatFrames(usersFrames(stack));
    // The heading is read late, since constructors often set `name` after this call.
    Object.defineProperty(target, "stack", {
      configurable: true,
      get() {
        setStack(target, heading(target) + frames);
        return heading(target) + frames;
      },
      set(value) {
        setStack(target, value);
      },
    });
  },
});
