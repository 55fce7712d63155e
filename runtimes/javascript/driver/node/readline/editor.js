// The terminal mode of an Interface: it echoes the line, and edits it by the keys that are pressed.
//
// The line, the cursor and the history are the Interface's own properties, which packages set.

import { inspect } from "../../inspect/inspect.js";
import { stripColors, widthOf } from "../../inspect/primitives.js";
import { clearScreenDown, cursorTo, moveCursor } from "./cursor.js";

/** The names of the editor's methods, by key. */
const BINDINGS = Object.fromEntries(
  `left=left right=right home=home end=end up=older down=newer backspace=eraseLeft delete=eraseRight
  ^b=left ^f=right ^a=home ^e=end ^p=older ^n=newer ^h=eraseLeft ^d=eraseOrClose ^c=interrupt ^l=clear
  ^u=cutToStart ^k=cutToEnd ^y=paste ^w=eraseWordLeft ^backspace=eraseWordLeft ^delete=eraseWordRight
  ^left=wordLeft ^right=wordRight !b=wordLeft !f=wordRight !d=eraseWordRight !delete=eraseWordRight
  !backspace=eraseWordLeft`
    .split(/\s+/)
    .map((pair) => pair.split("=")),
);

export class Editor {
  #owner;
  #submit;
  #afterReturn = false;
  #lastKey = "";
  #cut = "";
  /** What the line began with when the history was first looked through. */
  #searched = "";

  /** @param {any} owner @param {(line: string) => void} submit */
  constructor(owner, submit) {
    this.#owner = owner;
    this.#submit = submit;
  }

  get #before() {
    return this.#owner.line.slice(0, this.#owner.cursor);
  }

  get #after() {
    return this.#owner.line.slice(this.#owner.cursor);
  }

  /** @param {string} text @returns {{ cols: number, rows: number }} Where the cursor is after the prompt and it. */
  placeAfter(text = this.#before) {
    const { columns, tabSize } = this.#owner;
    let [offset, rows] = [0, 0];
    for (const character of stripColors(this.#owner.getPrompt() + text)) {
      if (character === "\n") [offset, rows] = [0, rows + (Math.ceil(offset / columns) || 1)];
      else if (character === "\t") offset += tabSize - (offset % tabSize);
      else {
        const width = character < " " ? 0 : widthOf(character);
        // A wide character does not begin in the last column.
        offset += width + Number(width === 2 && (offset + 1) % columns === 0);
      }
    }
    return { cols: offset % columns, rows: rows + Math.floor(offset / columns) };
  }

  redraw() {
    const owner = this.#owner;
    if (!owner.output) return;
    const [end, cursor] = [this.placeAfter(owner.line), this.placeAfter()];
    moveCursor(owner.output, 0, -(owner.prevRows ?? 0));
    cursorTo(owner.output, 0);
    clearScreenDown(owner.output);
    owner._writeToOutput(owner.getPrompt() + owner.line);
    if (end.cols === 0) owner._writeToOutput(" ");
    cursorTo(owner.output, cursor.cols);
    moveCursor(owner.output, 0, cursor.rows - end.rows);
    owner.prevRows = cursor.rows;
  }

  /** @param {string} before @param {string} after */
  #set(before, after) {
    if (before + after === this.#owner.line && before.length === this.#owner.cursor) return;
    Object.assign(this.#owner, { line: before + after, cursor: before.length });
    this.redraw();
  }

  /** @param {string} text */
  #insert(text) {
    const owner = this.#owner;
    // As in Node, what is pasted goes at the end of the line, which is not drawn again.
    const isPasted = !owner.isCompletionEnabled;
    if (!isPasted && owner.cursor < owner.line.length)
      return this.#set(this.#before + text, this.#after);
    const wraps = !isPasted && Boolean(owner.output) && owner.columns < Infinity;
    const row = wraps && this.placeAfter().rows;
    owner.line += text;
    owner.cursor += text.length;
    return wraps && this.placeAfter().rows > Number(row)
      ? this.redraw()
      : owner._writeToOutput(text);
  }

  /** @param {number} count Of UTF-16 units. */
  #move(count) {
    const owner = this.#owner;
    const cursor = Math.max(0, Math.min(owner.cursor + count, owner.line.length));
    if (cursor === owner.cursor) return;
    const from = this.placeAfter();
    owner.cursor = cursor;
    const to = this.placeAfter();
    if (from.rows === to.rows) moveCursor(owner.output, to.cols - from.cols, 0);
    else this.redraw();
  }

  /** @param {RegExp} pattern @returns {number} How much before the cursor it matches, read backwards. */
  #behind(pattern) {
    return pattern.exec([...this.#before].toReversed().join(""))?.[0].length ?? 0;
  }

  /** @param {RegExp} pattern */
  #ahead(pattern) {
    return pattern.exec(this.#after)?.[0].length ?? 0;
  }

  /** @param {number} back @param {number} forth */
  #erase(back, forth) {
    this.#set(this.#before.slice(0, this.#owner.cursor - back), this.#after.slice(forth));
  }

  /** @param {1 | -1} step */
  #recall(step) {
    const owner = this.#owner;
    const { history } = owner;
    if (
      step > 0
        ? owner.historyIndex >= history.length || history.length === 0
        : owner.historyIndex < 0
    )
      return;
    let at = owner.historyIndex + step;
    while (at in history && (!history[at].startsWith(this.#searched) || history[at] === owner.line))
      at += step;
    owner.historyIndex = at;
    owner.line = history[at] ?? this.#searched;
    owner.cursor = owner.line.length;
    this.redraw();
  }

  /** @type {Record<string, () => void>} */
  #commands = {
    left: () => this.#move(-this.#behind(/^./su)),
    right: () => this.#move(this.#ahead(/^./su)),
    home: () => this.#move(-Infinity),
    end: () => this.#move(Infinity),
    wordLeft: () => this.#move(-this.#behind(/^\s*(?:[^\w\s]+|\w+)?/)),
    wordRight: () => this.#move(this.#ahead(/^(?:\s+|[^\w\s]+|\w+)\s*/)),
    eraseLeft: () => this.#erase(this.#behind(/^./su), 0),
    eraseRight: () => this.#erase(0, this.#ahead(/^./su)),
    eraseWordLeft: () => this.#erase(this.#behind(/^\s*(?:[^\w\s]+|\w+)?/), 0),
    eraseWordRight: () => this.#erase(0, this.#ahead(/^(?:\s+|\W+|\w+)\s*/)),
    eraseOrClose: () => (this.#owner.line ? this.#commands.eraseRight() : this.#owner.close()),
    cutToStart: () => this.#erase((this.#cut = this.#before).length, 0),
    cutToEnd: () => this.#erase(0, (this.#cut = this.#after).length),
    paste: () => this.#insert(this.#cut),
    older: () => this.#recall(1),
    newer: () => this.#recall(-1),
    interrupt: () => void (this.#owner.emit("SIGINT") || this.#owner.close()),
    clear: () => {
      cursorTo(this.#owner.output, 0, 0);
      clearScreenDown(this.#owner.output);
      this.redraw();
    },
  };

  newLine() {
    this.#move(Infinity);
    this.#owner._writeToOutput("\r\n");
    Object.assign(this.#owner, { line: "", cursor: 0, prevRows: 0 });
  }

  #enter() {
    const owner = this.#owner;
    const { line, history, historySize } = owner;
    const isKept = historySize > 0 && line.trim() !== "";
    if (isKept) {
      if (history[0] !== line) {
        if (owner.removeHistoryDuplicates && history.includes(line))
          history.splice(history.indexOf(line), 1);
        if (history.unshift(line) > historySize) history.pop();
      }
      owner.historyIndex = -1;
      owner.emit("history", history);
    }
    this.newLine();
    this.#submit(line);
  }

  /** @param {string[]} choices An empty one parts two groups. */
  #list(choices) {
    const width = Math.max(...choices.map(widthOf)) + 2;
    const fitting = Math.floor(this.#owner.columns / width);
    const perRow = fitting > 0 && fitting < Infinity ? fitting : 1;
    let [text, column, padding] = ["\r\n", 0, 0];
    for (const choice of choices) {
      if (choice === "" || column === perRow) [text, column, padding] = [`${text}\r\n`, 0, 0];
      text += " ".repeat(padding) + (choice || "\r\n");
      if (choice) [column, padding] = [column + 1, width - widthOf(choice)];
    }
    this.#owner._writeToOutput(column > 0 ? `${text}\r\n\r\n` : text);
    this.redraw();
  }

  /** @param {boolean} lists Whether to show the choices, as a second tab does. */
  #complete(lists) {
    const owner = this.#owner;
    /** @param {unknown} error @param {[string[], string]} [answer] */
    const apply = (error, [choices, typed] = [[], ""]) => {
      owner.resume();
      if (error) return owner._writeToOutput(`Tab completion error: ${inspect(error)}`);
      if (!choices?.length) return undefined;
      let [shared = ""] = choices.filter(Boolean);
      while (!choices.every((choice) => !choice || choice.startsWith(shared)))
        shared = shared.slice(0, -1);
      if (shared.startsWith(typed) && shared !== typed)
        return this.#insert(shared.slice(typed.length));
      if (typed.startsWith(shared)) return lists ? this.#list(choices) : undefined;
      return this.#set(this.#before.slice(0, owner.cursor - typed.length) + shared, this.#after);
    };
    owner.pause();
    if (owner.completer.length === 2) return void owner.completer(this.#before, apply);
    const answer = owner.completer(this.#before);
    return answer instanceof Promise
      ? void answer.then((value) => apply(null, value), apply)
      : apply(null, answer);
  }

  /** @param {any} text @param {Partial<import("./keys.js").Key>} [key] */
  press(text, { name = "", ctrl, meta, shift } = {}) {
    const owner = this.#owner;
    const [lastKey, afterReturn] = [this.#lastKey, this.#afterReturn];
    [this.#lastKey, this.#afterReturn] = [name, name === "return"];
    const searches = (/** @type {string} */ each) => each === "up" || each === "down";
    if (!searches(name) || ctrl || meta || shift) {
      this.#searched = "";
      if (owner.historyIndex === owner.history.length) owner.historyIndex = -1;
    } else if (!searches(lastKey)) this.#searched = this.#before;
    if (name === "escape") return;
    const bound = BINDINGS[(ctrl ? "^" : meta ? "!" : "") + name];
    if (ctrl && shift)
      this.#commands[name === "backspace" ? "cutToStart" : name === "delete" ? "cutToEnd" : ""]?.();
    else if (bound || ctrl || meta) this.#commands[bound]?.();
    else if (name === "return" || (name === "enter" && !afterReturn)) this.#enter();
    else if (name === "tab" && owner.completer && owner.isCompletionEnabled)
      this.#complete(lastKey === "tab");
    else if (name !== "enter" && typeof text === "string") {
      text.split(/\r\n|\r|\n/).forEach((piece, at) => {
        if (at > 0) this.#enter();
        if (piece) this.#insert(piece);
      });
    }
  }
}
