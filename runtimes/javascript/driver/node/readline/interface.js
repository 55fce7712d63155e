// The `Interface` of `readline`, which splits its input into lines.

import { abortError, codedError, expectInteger, expectSignal } from "../../errors/codes.js";
import { expectType, invalidType, invalidValue } from "../../errors/codes.js";
import { nextTick } from "../../loop.js";
import { defineHidden } from "../../properties.js";
import { EventEmitter, iterateEvents } from "../events.js";
import { StringDecoder } from "../string_decoder.js";
import { Editor } from "./editor.js";
import { USUAL_ESCAPE_TIMEOUT_MS, emitKeypressEvents } from "./keys.js";

const LEAST_CRLF_DELAY = 100;
const USUAL_HISTORY_SIZE = 30;
/** A consumer that awaits between lines must not have the whole input pile up in memory. */
const MOST_WAITING_LINES = 1024;

/**
 * @typedef {object} State
 * @property {string} prompt
 * @property {string} partial What has come since the last line ended.
 * @property {boolean} afterReturn
 * @property {any} decoder
 * @property {Editor} editor
 * @property {{ query: string, answer: (line: string) => void }} [question]
 * @property {object} [lines]
 */

const STATE = Symbol("state");

/** @param {any} self @returns {State} */
const stateOf = (self) => self[STATE];

/** @param {any} self @param {string} line */
function deliver(self, line) {
  const { question } = stateOf(self);
  stateOf(self).question = undefined;
  if (question) question.answer(line);
  else self.emit("line", line);
}

/** @param {any} self @param {unknown} chunk */
function take(self, chunk) {
  const state = stateOf(self);
  const text = chunk === undefined ? "" : state.decoder.write(chunk);
  if (text === "") return;
  const fresh = state.afterReturn && text.startsWith("\n") ? text.slice(1) : text;
  state.afterReturn = text.endsWith("\r");
  const lines = fresh.split(fresh.includes("\r") ? /\r\n|\r|\n/ : "\n");
  lines[0] = state.partial + lines[0];
  state.partial = lines.pop() ?? "";
  for (const line of lines) deliver(self, line);
}

/** @param {Record<string, any>} options @returns {object} The properties of an Interface. */
function settingsOf(options) {
  const { input, output, completer, history = [], historySize = USUAL_HISTORY_SIZE } = options;
  const { escapeCodeTimeout = USUAL_ESCAPE_TIMEOUT_MS, tabSize = 8, crlfDelay } = options;
  expectInteger(tabSize, "tabSize", 1, 2 ** 32 - 1);
  if (!Number.isFinite(escapeCodeTimeout))
    throw invalidValue("input.escapeCodeTimeout", escapeCodeTimeout);
  expectSignal(options.signal, "options.signal");
  if (completer !== undefined && typeof completer !== "function")
    throw invalidValue("completer", completer);
  if (!Array.isArray(history)) throw invalidType("history", "an instance of Array", history);
  if (typeof historySize !== "number" || !(historySize >= 0))
    throw invalidValue("historySize", historySize, "is invalid", RangeError);
  return {
    isCompletionEnabled: true,
    escapeCodeTimeout,
    tabSize,
    line: "",
    output,
    input,
    history,
    historySize,
    historyIndex: -1,
    removeHistoryDuplicates: Boolean(options.removeHistoryDuplicates),
    crlfDelay: Math.max(crlfDelay || 0, LEAST_CRLF_DELAY),
    completer,
    terminal: Boolean(options.terminal ?? output?.isTTY),
  };
}

/** @param {any} self @param {any} source @param {string} name @param {(...values: any[]) => void} listener */
function listenUntilClosed(self, source, name, listener) {
  source.on(name, listener);
  self.once("close", () => source.removeListener(name, listener));
}

/**
 * A function and not a class, since packages call it without `new`, and inherit from it with `call`.
 * @this {any}
 * @param {any} first Options, or the input. @param {any[]} rest The output, a completer and `terminal`.
 * @returns {any}
 */
export function Interface(first, ...rest) {
  if (!(this instanceof Interface)) return Reflect.construct(Interface, [first, ...rest]);
  /** @type {any} */
  const self = this;
  EventEmitter.call(self);
  const options = first?.input
    ? first
    : { input: first, output: rest[0], completer: rest[1], terminal: rest[2] };
  const { input, output, prompt = "> ", signal } = options;
  Object.assign(self, settingsOf(options));
  const editor = new Editor(self, (line) => deliver(self, line));
  const decoder = Reflect.construct(StringDecoder, []);
  defineHidden(self, { [STATE]: { prompt, partial: "", afterReturn: false, decoder, editor } });

  listenUntilClosed(self, input, "error", (error) => self.emit("error", error));
  listenUntilClosed(self, input, "end", () => {
    const last = self.terminal ? self.line : stateOf(self).partial;
    if (last) self.emit("line", last);
    self.close();
  });
  if (self.terminal) {
    emitKeypressEvents(input, self);
    listenUntilClosed(self, input, "keypress", (text, key) => self._ttyWrite(text, key));
    if (output) listenUntilClosed(self, output, "resize", () => self._refreshLine());
    input.setRawMode?.(true);
    self.cursor = 0;
  } else {
    listenUntilClosed(self, input, "data", (chunk) => take(self, chunk));
  }
  if (signal?.aborted) nextTick(() => self.close());
  else signal?.addEventListener("abort", () => self.close(), { once: true });
  input.resume();
  return self;
}

/** @type {Record<PropertyKey, any> & ThisType<any>} */
const methods = {
  /** @param {unknown} chunk @param {object} [key] */
  write(chunk, key) {
    this.resume();
    if (this.terminal) this._ttyWrite(chunk, key);
    else take(this, chunk);
  },

  /** @param {string} query @param {any[]} rest Options, which may be left out, and a callback. */
  question(query, ...rest) {
    const [options, answer] = typeof rest[0] === "function" ? [undefined, rest[0]] : rest;
    const [signal, state] = [options?.signal, stateOf(this)];
    expectSignal(signal, "options.signal");
    if (signal?.aborted || typeof answer !== "function") return;
    if (this.closed) throw codedError(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
    // A question that is still open is asked again, in place of the new one.
    const question = (state.question ??= { query, answer });
    const withdraw = () => {
      if (state.question !== question) return;
      state.question = undefined;
      this.clearLine();
    };
    signal?.addEventListener("abort", withdraw, { once: true });
    this.prompt();
  },

  /** @param {string} prompt */
  setPrompt(prompt) {
    const state = stateOf(this);
    if (state.question) state.question.query = prompt;
    else state.prompt = prompt;
  },

  getPrompt() {
    return stateOf(this).question?.query ?? stateOf(this).prompt;
  },

  /** @param {boolean} [keepsCursor] */
  prompt(keepsCursor) {
    this.resume();
    if (!this.terminal) return this._writeToOutput(this.getPrompt());
    if (!keepsCursor) this.cursor = 0;
    return this._refreshLine();
  },

  pause() {
    if (this.paused) return undefined;
    this.input.pause();
    this.paused = true;
    this.emit("pause");
    return this;
  },

  resume() {
    if (!this.paused) return undefined;
    this.input.resume();
    this.paused = false;
    this.emit("resume");
    return this;
  },

  close() {
    if (this.closed) return;
    this.pause();
    if (this.terminal) this.input.setRawMode?.(false);
    this.closed = true;
    this.emit("close");
  },

  clearLine() {
    this.cursor ??= 0;
    stateOf(this).editor.newLine();
  },

  getCursorPos() {
    return stateOf(this).editor.placeAfter();
  },

  // Packages call and replace these, as to hide a password.
  /** @param {string} text */
  _writeToOutput(text) {
    expectType(text, "stringToWrite", "string");
    this.output?.write(text);
  },

  /** @param {unknown} text @param {object} [key] */
  _ttyWrite(text, key) {
    stateOf(this).editor.press(text, key ?? {});
  },

  _refreshLine() {
    stateOf(this).editor.redraw();
  },

  _getCursorPos() {
    return this.getCursorPos();
  },

  [Symbol.asyncIterator]() {
    const options = { close: ["close"], highWaterMark: MOST_WAITING_LINES };
    return (stateOf(this).lines ??= iterateEvents(this, "line", options, ([line]) => line));
  },
};

Object.setPrototypeOf(Interface, EventEmitter);
defineHidden(Object.setPrototypeOf(Interface.prototype, EventEmitter.prototype), methods);
Object.defineProperty(Interface.prototype, "columns", {
  get() {
    return this.output?.columns || Infinity;
  },
});

/** @this {any} @param {string} query @param {{ signal?: any }} [options] */
function question(query, options) {
  return new Promise((resolve, reject) => {
    const signal = options?.signal;
    methods.question.call(this, query, options, resolve);
    const abort = () => reject(abortError(signal.reason));
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort, { once: true });
  });
}

Reflect.set(methods.question, Symbol.for("nodejs.util.promisify.custom"), question);

export class PromisesInterface extends /** @type {any} */ (Interface) {
  /** @param {string} query @param {{ signal?: any }} [options] */
  question(query, options) {
    return question.call(this, query, options);
  }
}
