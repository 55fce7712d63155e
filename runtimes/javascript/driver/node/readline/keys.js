// `emitKeypressEvents`, which reads what a terminal sends as the keys that were pressed.

// oxlint-disable no-control-regex -- an escape begins the codes of most keys

import { cancel, schedule } from "../../loop.js";
import { StringDecoder } from "../string_decoder.js";

/** @typedef {{ sequence: string, name?: string, ctrl: boolean, meta: boolean, shift: boolean, code?: string }} Key */

export const USUAL_ESCAPE_TIMEOUT_MS = 500;

/** @type {Record<string, string>} */
const BY_CHARACTER = {
  "\r": "return",
  "\n": "enter",
  "\t": "tab",
  "\b": "backspace",
  "\x7f": "backspace",
  "\x1b": "escape",
  " ": "space",
};

/** @param {string} pairs @returns {Record<string, string>} */
const table = (pairs) => Object.fromEntries(pairs.split(/\s+/).map((pair) => pair.split("=")));

const BY_LETTER = table("A=up B=down C=right D=left E=clear F=end H=home P=f1 Q=f2 R=f3 S=f4");
const BY_NUMBER = table(`1=home 2=insert 3=delete 4=end 5=pageup 6=pagedown 7=home 8=end 11=f1 12=f2
  13=f3 14=f4 15=f5 17=f6 18=f7 19=f8 20=f9 21=f10 23=f11 24=f12 200=paste-start 201=paste-end`);
const BY_CODE = table("[[A=f1 [[B=f2 [[C=f3 [[D=f4 [[E=f5 [[5~=pageup [[6~=pagedown [Z=tab");

/** One key: a character, or what one or two escapes begin. It may stop short where the text ends. */
const KEY = /\x1b\x1b?(?:O\d?|\[\[?\d{0,3}(?:;\d?)?)?([^]?)|[^]/uy;

/** @param {string} body What follows the escapes, such as `[1;5H`. @returns {Partial<Key>} */
function functionKey(body) {
  const [, start, number = "", given, last] =
    /^(O|\[\[?)(?:(\d{1,3})(?:;(\d))?(?=[~^$]$)|)(?:(?:\d;)?\d(?=[A-Za-z]$))?(.*)$/s.exec(body) ??
    [];
  const modifiers = Number(given ?? /^(?:O|\[\[?)(?:\d;)?(\d)[A-Za-z]$/.exec(body)?.[1] ?? 1) - 1;
  const code = start + number + last;
  const isSmall = /^[O[][a-e]$/.test(code);
  const name =
    BY_CODE[code] ??
    (start === "[["
      ? undefined
      : number
        ? BY_NUMBER[number]
        : BY_LETTER[isSmall ? last.toUpperCase() : last]);
  return {
    name: name ?? "undefined",
    ctrl: Boolean(modifiers & 4) || last === "^" || (isSmall && start === "O"),
    meta: Boolean(modifiers & 10),
    shift: Boolean(modifiers & 1) || last === "$" || code === "[Z" || (isSmall && start === "["),
    code,
  };
}

/** @param {string} sequence @returns {Key} */
function keyOf(sequence) {
  const body = sequence.length > 1 ? sequence.replace(/^\x1b\x1b?/, "") : sequence;
  const key = {
    sequence,
    name: undefined,
    ctrl: false,
    meta: sequence[0] === "\x1b",
    shift: false,
  };
  if (key.meta && /^[O[]/.test(body)) return { ...key, ...functionKey(body) };
  if (body === "" || Object.hasOwn(BY_CHARACTER, body))
    return { ...key, name: BY_CHARACTER[body || "\x1b"] };
  if (!key.meta && body <= "\x1a")
    return { ...key, name: String.fromCharCode(body.charCodeAt(0) + 96), ctrl: true };
  return /^[a-z\d]$/i.test(body)
    ? { ...key, name: body.toLowerCase(), shift: /[A-Z]/.test(body) }
    : key;
}

/** @type {WeakSet<object>} */
const decoded = new WeakSet();

/** @param {any} input @param {any} [owner] The Interface that reads it. */
export function emitKeypressEvents(input, owner = {}) {
  if (decoded.has(input)) return;
  decoded.add(input);
  const decoder = Reflect.construct(StringDecoder, []);
  let unfinished = "";
  /** @type {import("../../loop.js").Scheduled | undefined} */
  let timer;

  /** @param {string} sequence */
  function press(sequence) {
    const key = keyOf(sequence);
    input.emit("keypress", sequence[0] === "\x1b" ? undefined : sequence, key);
  }

  /** @param {unknown} chunk */
  function take(chunk) {
    if (input.listenerCount("keypress") === 0)
      return void input.off("data", take).on("newListener", resume);
    const fresh = decoder.write(chunk);
    if (!fresh) return undefined;
    if (timer) cancel(timer);
    const text = unfinished + fresh;
    unfinished = "";
    for (let at = 0; at < text.length;) {
      KEY.lastIndex = at;
      const [sequence, last] = /** @type {string[]} */ (KEY.exec(text));
      at += sequence.length;
      // A tab among pasted text is text, and only one at the end asks for completion.
      owner.isCompletionEnabled = at === text.length;
      if (last === "") unfinished = sequence;
      else press(sequence);
    }
    // An escape with nothing after it is the key of that name.
    if (unfinished.endsWith("\x1b")) {
      timer = schedule(() => {
        const sequence = unfinished;
        unfinished = "";
        press(sequence);
      }, owner.escapeCodeTimeout ?? USUAL_ESCAPE_TIMEOUT_MS);
    }
    return undefined;
  }

  /** @param {unknown} name */
  function resume(name) {
    if (name === "keypress") input.on("data", take).off("newListener", resume);
  }

  if (input.listenerCount("keypress") > 0) input.on("data", take);
  else input.on("newListener", resume);
}
