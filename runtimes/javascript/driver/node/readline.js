// `readline` and `readline/promises`, as they behave when the input is not a terminal.

import { codedError } from "../errors/codes.js";
import { EventEmitter } from "./events.js";
import { StringDecoder } from "./string_decoder.js";

class Interface extends EventEmitter {
  #prompt;
  #partial = "";
  #afterReturn = false;
  /** @type {((answer: string) => void) | undefined} */
  #asker;

  /** @param {any} first Options, or the input. @param {any} [second] The output. */
  constructor(first, second) {
    super();
    const {
      input,
      output,
      prompt = "> ",
      signal,
    } = first.input ? first : { input: first, output: second };
    this.input = input;
    this.output = output;
    this.terminal = false;
    this.closed = false;
    this.#prompt = prompt;

    const decoder = Reflect.construct(StringDecoder, []);
    /** @type {Record<string, (value: any) => void>} */
    const listeners = {
      data: (chunk) => this.write(decoder.write(chunk)),
      error: (error) => this.emit("error", error),
      end: () => {
        const last = this.#partial + decoder.end();
        if (last) this.emit("line", last);
        this.close();
      },
    };
    for (const [name, listener] of Object.entries(listeners)) {
      input.on(name, listener);
      this.once("close", () => input.removeListener(name, listener));
    }
    signal?.addEventListener("abort", () => this.close(), { once: true });
    input.resume();
  }

  /** @param {string} text */
  write(text) {
    if (text === "") return;
    const fresh = this.#afterReturn && text.startsWith("\n") ? text.slice(1) : text;
    this.#afterReturn = text.endsWith("\r");
    const lines = fresh.split(fresh.includes("\r") ? /\r\n|\r|\n/ : "\n");
    lines[0] = this.#partial + lines[0];
    this.#partial = lines.pop() ?? "";
    for (const line of lines) {
      const asker = this.#asker;
      this.#asker = undefined;
      if (asker) asker(line);
      else this.emit("line", line);
    }
  }

  /** @param {string} query @param {any[]} rest Options, which may be left out, and a callback. @returns {any} */
  question(query, ...rest) {
    if (this.closed) throw codedError(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
    this.#asker = rest.at(-1);
    this.input.resume();
    this.output?.write(query);
  }

  /** @param {string} prompt */
  setPrompt(prompt) {
    this.#prompt = prompt;
  }

  getPrompt() {
    return this.#prompt;
  }

  prompt() {
    this.output?.write(this.#prompt);
  }

  pause() {
    this.input.pause();
    this.emit("pause");
    return this;
  }

  resume() {
    this.input.resume();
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
    const events = EventEmitter.on(this, "line", { close: ["close"] });
    const { input } = this;
    let waiting = 0;
    // A consumer that awaits between lines must not have the whole input pile up in memory.
    this.on("line", () => ++waiting === 1024 && input.pause());
    return (async function* () {
      for await (const [line] of events) {
        if (--waiting === 0 && input.isPaused()) input.resume();
        yield line;
      }
    })();
  }
}

class PromisesInterface extends Interface {
  /** @param {string} query */
  question(query) {
    return new Promise((resolve) => super.question(query, resolve));
  }
}

/** @param {any} output @param {string} codes @param {unknown} callback */
function control(output, codes, callback) {
  return output?.write(codes, ...(typeof callback === "function" ? [callback] : [])) ?? true;
}

export const readline = {
  Interface,
  /** @param {any} first @param {any} [second] */
  createInterface: (first, second) => new Interface(first, second),
  /** @param {any} output @param {number} direction @param {unknown} [callback] */
  clearLine: (output, direction, callback) =>
    control(output, `\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`, callback),
  /** @param {any} output @param {number} x @param {any} [y] @param {unknown} [callback] */
  cursorTo: (output, x, y, callback) =>
    control(
      output,
      typeof y === "number" ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`,
      callback ?? y,
    ),
  promises: {
    Interface: PromisesInterface,
    /** @param {any} first @param {any} [second] */
    createInterface: (first, second) => new PromisesInterface(first, second),
  },
};
