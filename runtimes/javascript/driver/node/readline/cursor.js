// The escape codes that move a terminal's cursor and clear its lines.

import { codedError, expectFunction, expectInteger, expectType } from "../../errors/codes.js";
import { invalidType, invalidValue } from "../../errors/codes.js";
import { nextTick } from "../../loop.js";

const CLEAR_DOWN = "\x1b[0J";

/** @param {number} direction */
const clearing = (direction) => `\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`;

/** @param {number} x @param {unknown} y */
const placing = (x, y) => (typeof y === "number" ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`);

/** @param {number} by @param {string} back @param {string} forth */
const step = (by, back, forth) =>
  by < 0 ? `\x1b[${-by}${back}` : by > 0 ? `\x1b[${by}${forth}` : "";

/** @param {number} dx @param {number} dy */
const moving = (dx, dy) => step(dx, "D", "C") + step(dy, "A", "B");

/** @param {any} output @param {string} codes @param {any} callback @returns {boolean} */
function control(output, codes, callback) {
  if (callback !== undefined) expectFunction(callback, "callback");
  if (output && codes) return output.write(codes, callback);
  if (callback) nextTick(() => callback(null));
  return true;
}

/** @param {any} output @param {any} x @param {any} [y] May be left out. @param {unknown} [callback] @returns {boolean} */
export function cursorTo(output, x, y, callback) {
  if (typeof y === "function") return cursorTo(output, x, undefined, y);
  if (Number.isNaN(x)) throw invalidValue("x", x);
  if (Number.isNaN(y)) throw invalidValue("y", y);
  if (output && typeof y === "number" && typeof x !== "number") {
    const message = "Cannot set cursor row without setting its column";
    throw codedError(TypeError, "ERR_INVALID_CURSOR_POS", message);
  }
  return control(output, typeof x === "number" ? placing(x, y) : "", callback);
}

/** @param {any} output @param {number} dx @param {number} dy @param {unknown} [callback] */
export const moveCursor = (output, dx, dy, callback) => control(output, moving(dx, dy), callback);

/** @param {any} output @param {number} direction @param {unknown} [callback] */
export const clearLine = (output, direction, callback) =>
  control(output, clearing(direction), callback);

/** @param {any} output @param {unknown} [callback] */
export const clearScreenDown = (output, callback) => control(output, CLEAR_DOWN, callback);

/** @param {unknown} value @param {string} name */
const whole = (value, name) =>
  expectInteger(value, name, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);

/** Gathers those codes, and writes them together. */
export class Readline {
  #output;
  #autoCommit;
  #gathered = "";

  /** @param {any} output @param {{ autoCommit?: boolean }} [options] */
  constructor(output, options) {
    if (typeof output?.write !== "function" || output.writable === false)
      throw invalidType("stream", "an instance of Writable", output);
    this.#output = output;
    this.#autoCommit = options?.autoCommit ?? false;
    expectType(this.#autoCommit, "options.autoCommit", "boolean");
  }

  /** @param {string} codes */
  #add(codes) {
    if (!this.#autoCommit) this.#gathered += codes;
    else if (codes) nextTick(() => this.#output.write(codes));
    return this;
  }

  /** @param {unknown} x @param {unknown} [y] */
  cursorTo(x, y) {
    return this.#add(placing(whole(x, "x"), y === undefined || y === null ? y : whole(y, "y")));
  }

  /** @param {unknown} dx @param {unknown} dy */
  moveCursor(dx, dy) {
    return dx || dy ? this.#add(moving(whole(dx, "dx"), whole(dy, "dy"))) : this;
  }

  /** @param {unknown} direction */
  clearLine(direction) {
    return this.#add(clearing(expectInteger(direction, "dir", -1, 1)));
  }

  clearScreenDown() {
    return this.#add(CLEAR_DOWN);
  }

  commit() {
    const codes = this.#gathered;
    this.rollback();
    return new Promise((resolve) => this.#output.write(codes, resolve));
  }

  rollback() {
    this.#gathered = "";
    return this;
  }
}
