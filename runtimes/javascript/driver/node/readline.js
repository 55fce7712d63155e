// `readline` and `readline/promises`, as they behave when the input is not a terminal.

import {
  abortError,
  codedError,
  expectFunction,
  expectSignal,
  invalidValue,
  unavailable,
} from "../errors/codes.js";
import { nextTick } from "../loop.js";
import { EventEmitter, iterateEvents } from "./events.js";
import { StringDecoder } from "./string_decoder.js";

const LEAST_CRLF_DELAY = 100;
/** A consumer that awaits between lines must not have the whole input pile up in memory. */
const MOST_WAITING_LINES = 1024;

class Interface extends EventEmitter {
  #prompt;
  #partial = "";
  #afterReturn = false;
  /** @type {{ query: string, answer: (line: string) => void } | undefined} */
  #question;
  /** @type {object | undefined} */
  #lines;
  #decoder = Reflect.construct(StringDecoder, []);

  /** @param {any} first Options, or the input. @param {any[]} rest The output, a completer and `terminal`. */
  constructor(first, ...rest) {
    super();
    const options = first?.input ? first : { input: first, output: rest[0], terminal: rest[2] };
    const { input, output, prompt = "> ", signal, crlfDelay } = options;
    if (options.terminal && output)
      throw unavailable("readline's terminal mode", "pass terminal: false");
    expectSignal(signal, "options.signal");
    this.input = input;
    this.output = output;
    this.terminal = Boolean(options.terminal);
    this.crlfDelay = Math.max(crlfDelay || 0, LEAST_CRLF_DELAY);
    this.line = "";
    this.closed = false;
    this.paused = false;
    this.#prompt = prompt;

    /** @type {Record<string, (value: any) => void>} */
    const listeners = {
      data: (chunk) => this.#take(chunk),
      error: (error) => this.emit("error", error),
      end: () => {
        if (this.#partial) this.emit("line", this.#partial);
        this.close();
      },
    };
    for (const [name, listener] of Object.entries(listeners)) {
      input.on(name, listener);
      this.once("close", () => input.removeListener(name, listener));
    }
    if (signal?.aborted) nextTick(() => this.close());
    else signal?.addEventListener("abort", () => this.close(), { once: true });
    input.resume();
  }

  /** @param {unknown} chunk */
  #take(chunk) {
    const text = chunk === undefined ? "" : this.#decoder.write(chunk);
    if (text === "") return;
    const fresh = this.#afterReturn && text.startsWith("\n") ? text.slice(1) : text;
    this.#afterReturn = text.endsWith("\r");
    const lines = fresh.split(fresh.includes("\r") ? /\r\n|\r|\n/ : "\n");
    lines[0] = this.#partial + lines[0];
    this.#partial = lines.pop() ?? "";
    for (const line of lines) {
      const question = this.#question;
      this.#question = undefined;
      if (question) question.answer(line);
      else this.emit("line", line);
    }
  }

  /** @param {unknown} chunk */
  write(chunk) {
    this.resume();
    this.#take(chunk);
  }

  /** @param {string} query @param {any[]} rest Options, which may be left out, and a callback. @returns {any} */
  question(query, ...rest) {
    const [options, answer] = typeof rest[0] === "function" ? [undefined, rest[0]] : rest;
    const signal = options?.signal;
    expectSignal(signal, "options.signal");
    if (signal?.aborted || typeof answer !== "function") return;
    if (this.closed) throw codedError(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
    // A question that is still open is asked again, in place of the new one.
    const question = (this.#question ??= { query, answer });
    const withdraw = () => {
      if (this.#question !== question) return;
      this.#question = undefined;
      this.output?.write("\r\n");
    };
    signal?.addEventListener("abort", withdraw, { once: true });
    this.prompt();
  }

  /** @param {string} prompt */
  setPrompt(prompt) {
    this.#prompt = prompt;
  }

  getPrompt() {
    return this.#question?.query ?? this.#prompt;
  }

  prompt() {
    this.resume();
    this.output?.write(this.getPrompt());
  }

  pause() {
    if (this.paused) return undefined;
    this.input.pause();
    this.paused = true;
    this.emit("pause");
    return this;
  }

  resume() {
    if (!this.paused) return undefined;
    this.input.resume();
    this.paused = false;
    this.emit("resume");
    return this;
  }

  close() {
    if (this.closed) return;
    this.pause();
    this.closed = true;
    this.emit("close");
  }

  [Symbol.asyncIterator]() {
    const options = { close: ["close"], highWaterMark: MOST_WAITING_LINES };
    return (this.#lines ??= iterateEvents(this, "line", options, ([line]) => line));
  }
}

const askWithCallback = Interface.prototype.question;

/** @this {Interface} @param {string} query @param {{ signal?: any }} [options] */
function question(query, options) {
  return new Promise((resolve, reject) => {
    const signal = options?.signal;
    askWithCallback.call(this, query, options, resolve);
    const abort = () => reject(abortError(signal.reason));
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort, { once: true });
  });
}

Reflect.set(askWithCallback, Symbol.for("nodejs.util.promisify.custom"), question);

class PromisesInterface extends Interface {
  /** @param {string} query @param {{ signal?: any }} [options] */
  question(query, options) {
    return question.call(this, query, options);
  }
}

/** @param {any} output @param {string | undefined} codes @param {any} callback */
function control(output, codes, callback) {
  if (callback !== undefined) expectFunction(callback, "callback");
  if (output && codes) return output.write(codes, ...(callback ? [callback] : []));
  if (callback) nextTick(() => callback(null));
  return true;
}

/** @param {any} output @param {any} x @param {any} [y] May be left out. @param {unknown} [callback] @returns {boolean} */
function cursorTo(output, x, y, callback) {
  if (typeof y === "function") return cursorTo(output, x, undefined, y);
  if (Number.isNaN(x)) throw invalidValue("x", x);
  if (Number.isNaN(y)) throw invalidValue("y", y);
  const [hasColumn, hasRow] = [typeof x === "number", typeof y === "number"];
  if (output && hasRow && !hasColumn)
    throw codedError(
      TypeError,
      "ERR_INVALID_CURSOR_POS",
      "Cannot set cursor row without setting its column",
    );
  const codes = hasRow ? `\x1b[${y + 1};${x + 1}H` : hasColumn ? `\x1b[${x + 1}G` : undefined;
  return control(output, codes, callback);
}

export const readline = {
  Interface,
  /** @param {any} first @param {any[]} rest */
  createInterface: (first, ...rest) => new Interface(first, ...rest),
  /** @param {any} output @param {number} direction @param {unknown} [callback] */
  clearLine: (output, direction, callback) =>
    control(output, `\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`, callback),
  cursorTo,
  promises: {
    Interface: PromisesInterface,
    /** @param {any} first @param {any[]} rest */
    createInterface: (first, ...rest) => new PromisesInterface(first, ...rest),
  },
};
