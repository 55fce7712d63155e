// Signals: their names, sending them, and listening for them on `process`.

import { codedError, invalidType } from "../errors/codes.js";
import { defineHidden } from "../properties.js";
import { callForHeader } from "../services.js";
import { signals } from "../watchers.js";
import { callError } from "./fs/descriptors.js";

/** In the order of Linux's numbers, which begin at 1. */
const NAMES = `HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD
  CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS`
  .split(/\s+/)
  .map((name) => `SIG${name}`);

/** @type {Record<string, number>} */
export const SIGNALS = Object.freeze({
  __proto__: /** @type {any} */ (null),
  ...Object.fromEntries(NAMES.map((name, index) => [name, index + 1])),
  SIGIOT: 6,
  SIGPOLL: 29,
});

/** @param {number} number */
export const signalName = (number) => NAMES[number - 1];

/** @param {unknown} signal A name or a number. @returns {number} */
export function signalNumber(signal) {
  if (typeof signal === "number" && signalName(signal)) return signal;
  const number = typeof signal === "string" && SIGNALS[signal.toUpperCase()];
  if (number) return number;
  throw codedError(TypeError, "ERR_UNKNOWN_SIGNAL", `Unknown signal: ${String(signal)}`);
}

/** @param {any} pid @param {unknown} [signal] */
export function kill(pid, signal) {
  // oxlint-disable-next-line eqeqeq -- as in Node, the number may be written as a text
  if (pid != (pid | 0)) throw invalidType("pid", "of type number", pid);
  if (typeof signal === "number" && signal !== 0 && !signalName(signal))
    throw callError("kill", { code: "EINVAL" });
  const header = { pid: pid | 0, signal: signal === 0 ? 0 : signalNumber(signal || "SIGTERM") };
  // A negative number names a group, and what ends a process here ends all that it started.
  header.pid = Math.abs(header.pid);
  try {
    callForHeader("process_kill", header);
  } catch (error) {
    throw callError("kill", error);
  }
  return true;
}

/** @param {any} process Has the host catch just the signals that it has listeners for. */
function catchSignals(process) {
  /** @param {number[] | null} wanted */
  function exchange(wanted) {
    /** @type {number[]} */
    const caught = callForHeader(
      "process_signals",
      wanted ? { catch: wanted, ignore: [SIGNALS.SIGPIPE] } : "null",
    );
    for (const number of caught)
      process.nextTick(() => process.emit(signalName(number), signalName(number), number));
  }
  const wanted = NAMES.filter((name) => process.listenerCount(name) > 0).map(signalNumber);
  exchange(wanted);
  signals.deliver = wanted.length > 0 ? () => exchange(null) : undefined;
}

/** @param {any} process */
export function followSignalListeners(process) {
  const adding = ["on", "addListener", "prependListener"];
  for (const method of [...adding, "off", "removeListener", "removeAllListeners"]) {
    const usual = process[method];
    defineHidden(process, {
      /** @param {any[]} args */
      [method](...args) {
        const [name] = args;
        if (adding.includes(method) && (name === "SIGKILL" || name === "SIGSTOP"))
          throw callError("uv_signal_start", { code: "EINVAL" });
        Reflect.apply(usual, process, args);
        if (args.length === 0 || name in SIGNALS) catchSignals(process);
        return process;
      },
    });
  }
}
