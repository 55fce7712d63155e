// What the event loop waits for besides time: descriptors that are ready, children that have
// ended, and signals. One call to the host waits for all of them.

import { bind } from "./async_context.js";
import { host } from "./host.js";

/**
 * @typedef {object} Watcher It runs once.
 * @property {"read" | "write" | "exit"} kind
 * @property {number} target A descriptor, or for `exit` a pid.
 * @property {() => void} run
 * @property {boolean} referenced Whether it keeps the loop going.
 * @property {number} passedOver For how many turns it has been ready, and has not run.
 */

/** @typedef {Record<Watcher["kind"], number[]>} Targets */

const { parse, stringify } = JSON;

// A child's last output and the end of it take a turn each, and Node reports both before the exit.
const TURNS_FOR_LAST_OUTPUT = 2;
// A caught signal need not end a poll, so a program that listens for one looks this often.
const SIGNAL_CHECK_MS = 20;

/** @type {Set<Watcher>} */
const watchers = new Set();

/** While the program listens for signals, `deliver` looks for those that were caught. */
export const signals = { deliver: /** @type {(() => void) | undefined} */ (undefined) };

/**
 * Waits until some of `targets` are ready, and gives those.
 * @param {Targets} targets
 * @param {number} milliseconds
 * @returns {Targets}
 */
export function poll(targets, milliseconds) {
  const timeout = milliseconds === Infinity ? null : Math.max(milliseconds, 0) / 1000;
  const header = stringify({ __proto__: null, ...targets, timeout });
  try {
    return parse(host.call("process_poll", header, undefined, "header"));
  } catch (error) {
    if (Object(error).code !== "EINTR") throw error;
    return { read: [], write: [], exit: [] };
  }
}

/** @param {Watcher["kind"]} kind @param {number} target @param {() => void} run @returns {Watcher} */
export function watch(kind, target, run, referenced = true) {
  const watcher = { kind, target, run: bind(run), referenced, passedOver: 0 };
  watchers.add(watcher);
  return watcher;
}

/** @param {Watcher | undefined} watcher @returns {boolean} Whether it had yet to run. */
export const unwatch = (watcher) => watcher !== undefined && watchers.delete(watcher);

export const isWatching = () => watchers.size > 0 || signals.deliver !== undefined;

export function anyReferenced() {
  for (const { referenced } of watchers) if (referenced) return true;
  return false;
}

/** @param {number} milliseconds @returns {(() => void)[]} What to run for those that are ready. */
export function waitForWatchers(milliseconds) {
  /** @type {Targets} */
  const targets = { read: [], write: [], exit: [] };
  for (const { kind, target } of watchers) targets[kind].push(target);
  const ready = poll(targets, Math.min(milliseconds, signals.deliver ? SIGNAL_CHECK_MS : Infinity));
  const transfers = [];
  const exits = [];
  for (const watcher of watchers) {
    if (!ready[watcher.kind].includes(watcher.target)) continue;
    const run = () => void (unwatch(watcher) && watcher.run());
    if (watcher.kind !== "exit") transfers.push(run);
    else if (ready.read.length === 0 || ++watcher.passedOver > TURNS_FOR_LAST_OUTPUT)
      exits.push(run);
  }
  return [...transfers, ...(signals.deliver ? [signals.deliver] : []), ...exits];
}

export function clearWatchers() {
  watchers.clear();
  signals.deliver = undefined;
}
