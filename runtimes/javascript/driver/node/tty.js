// `tty`. No descriptor is a terminal, so its streams cannot be made, but packages borrow their methods.

import { codedError, expectInteger, unavailableFunctions } from "../errors/codes.js";
import { inherit } from "../properties.js";
import { Socket } from "./network/net.js";
import { process } from "./process.js";

const NO_TERMINAL = "there is no terminal";
/** @type {Record<string, number>} Bits of colour, by the value of `FORCE_COLOR`. */
const FORCED = { "": 4, 1: 4, true: 4, 2: 8, 3: 24 };

/** @param {unknown} fd @returns {never} */
function refuse(fd) {
  if (!Number.isInteger(fd) || Number(fd) < 0)
    throw codedError(RangeError, "ERR_INVALID_FD", `"fd" must be a positive integer: ${fd}`);
  throw codedError(Error, "ERR_TTY_INIT_FAILED", `TTY initialization failed: ${NO_TERMINAL}`);
}

/** @param {Record<string, string | undefined>} env */
function getColorDepth(env = process.env) {
  const { FORCE_COLOR, COLORTERM, TERM = "" } = env;
  if (FORCE_COLOR !== undefined)
    return Object.hasOwn(FORCED, FORCE_COLOR) ? FORCED[FORCE_COLOR] : 1;
  if ((env.NO_COLOR ?? env.NODE_DISABLE_COLORS) !== undefined || TERM === "dumb") return 1;
  if (COLORTERM === "truecolor" || COLORTERM === "24bit") return 24;
  if (TERM.startsWith("xterm-256")) return 8;
  return COLORTERM || /^(screen|xterm|vt100|rxvt)|color|ansi|linux/i.test(TERM) ? 4 : 1;
}

/** @param {number} fd */
function ReadStream(fd) {
  refuse(fd);
}
inherit(ReadStream, Socket, unavailableFunctions("tty.ReadStream", "setRawMode", NO_TERMINAL));

/** @param {number} fd */
function WriteStream(fd) {
  refuse(fd);
}
inherit(WriteStream, Socket, {
  ...unavailableFunctions(
    "tty.WriteStream",
    "clearLine clearScreenDown cursorTo getWindowSize moveCursor",
    NO_TERMINAL,
  ),
  isTTY: true,
  getColorDepth,
  /** @param {any} [count] @param {any} [env] */
  hasColors(count = 16, env) {
    if (env === undefined && typeof count === "object" && count) [count, env] = [16, count];
    return expectInteger(count, "count", 2, Number.MAX_SAFE_INTEGER) <= 2 ** getColorDepth(env);
  },
});

export const tty = { ReadStream, WriteStream, isatty: () => false };
