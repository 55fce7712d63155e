// Gives errors the stack that V8 gives: a heading, then the user's frames and none of the driver's.

import { afterEachCell, loadDriverFile } from "../modules/lazy.js";
import { changeable, defineHidden } from "../properties.js";
import { originalPlace } from "./sources.js";

/** @typedef {{ name: string, place?: import("./sources.js").Place }} Frame */

export const LIBRARY = "/usr/local/lib/";
export const NAMELESS = new Set(["", "<eval>", "<anonymous>"]);

const engineStack = /** @type {(this: unknown) => unknown} */ (
  Object.getOwnPropertyDescriptor(Error.prototype, "stack")?.get
);

/** @param {string} line @returns {Frame | undefined} */
function parseFrame(line) {
  const called = /^ {4}at (.*?) \((?:native|(.*):(\d+):(\d+))\)$/.exec(line);
  const [, name, file, row, column] = called ?? /^ {4}at ()(.*):(\d+):(\d+)$/.exec(line) ?? [];
  if (name === undefined) return undefined;
  return { name, place: file === undefined ? undefined : originalPlace(file, +row, +column) };
}

/** @param {string} stack As the engine writes it. V8 shows no frame for `call` or `apply`. */
function allFrames(stack) {
  const frames = stack.split("\n").flatMap((line) => parseFrame(line) ?? []);
  return frames.filter(({ name, place }) => place || (name !== "call" && name !== "apply"));
}

/** @param {string} stack */
function usersFrames(stack) {
  /** @type {Frame[]} */
  const frames = [];
  let callerIsUsers = false;
  // From the outermost call inwards, since a built-in is shown only if the user called it.
  for (const frame of allFrames(stack).toReversed()) {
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

/**
 * Points an error at the code that asked for some work, which the event loop's own stack cannot.
 * @param {Error} caller One that was made when the work was asked for. @param {any} error
 */
export function withFramesOf(caller, error) {
  if (Error.isError(error)) setStack(error, heading(error) + formatFrames(recordedFrames(caller)));
  return error;
}

let isPreparing = false;
afterEachCell(() => {
  if (isPreparing) isPreparing = false;
});

/**
 * @param {any} Kind The `Error` of a realm.
 * @returns {((error: object, frames: Frame[]) => unknown) | undefined} What calls the user's
 *   `prepareStackTrace`, if there is one.
 */
function preparerOf(Kind) {
  const prepare = Kind.prepareStackTrace ?? Reflect.get(Error, "prepareStackTrace");
  if (typeof prepare !== "function" || isPreparing) return undefined;
  return (error, frames) => {
    isPreparing = true;
    try {
      return prepare.call(Kind, error, loadDriverFile("errors/call_sites.js").callSitesOf(frames));
    } finally {
      isPreparing = false;
    }
  };
}

/** @param {any} Kind The `Error` of a realm. */
export function replaceStacks(Kind) {
  const engineCapture = Kind.captureStackTrace;

  Object.defineProperty(Kind.prototype, "stack", {
    configurable: true,
    get() {
      const recorded = Error.isError(this) ? engineStack.call(this) : undefined;
      if (typeof recorded !== "string") return recorded;
      const prepare = preparerOf(Kind);
      const stack = prepare
        ? prepare(this, withoutConstructors(this, allFrames(recorded)))
        : heading(this) + formatFrames(withoutConstructors(this, usersFrames(recorded)));
      setStack(this, stack);
      return stack;
    },
    set(value) {
      setStack(this, value);
    },
  });

  /** @param {any} target @param {Function} [below] */
  function captureStackTrace(target, below) {
    /** @type {{ stack?: unknown }} */
    const captured = {};
    engineCapture(captured, typeof below === "function" ? below : captureStackTrace);
    const { stack } = captured;
    if (typeof stack !== "string") return setStack(target, stack);
    const prepare = preparerOf(Kind);
    if (prepare) return setStack(target, prepare(target, allFrames(stack)));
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
  }

  // The engine must not see `prepareStackTrace`: its frames lack most of V8's methods.
  defineHidden(Kind, { captureStackTrace, prepareStackTrace: undefined });
}
replaceStacks(Error);
