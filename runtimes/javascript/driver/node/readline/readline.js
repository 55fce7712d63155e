// `readline` and `readline/promises`.

import { Readline, clearLine, clearScreenDown, cursorTo, moveCursor } from "./cursor.js";
import { Interface, PromisesInterface } from "./interface.js";
import { emitKeypressEvents } from "./keys.js";

/** Old code calls it with `new`. @param {unknown[]} args */
function createInterface(...args) {
  return Reflect.construct(Interface, args);
}

export const readline = {
  Interface,
  clearLine,
  clearScreenDown,
  createInterface,
  cursorTo,
  emitKeypressEvents,
  moveCursor,
  promises: {
    Interface: PromisesInterface,
    Readline,
    /** @param {unknown[]} args */
    createInterface: (...args) => Reflect.construct(PromisesInterface, args),
  },
};
