// The event loop, in Node's order: ticks, promise jobs, timers, answers from services and
// processes, immediates. It runs only while a request is being served, and `clear` empties it in
// between.

import { bind, enterContext, leaveContext } from "./async_context.js";
import { host } from "./host.js";
import { anyReferenced, clearWatchers, isWatching, waitForWatchers } from "./watchers.js";

/**
 * @typedef {object} Scheduled
 * @property {() => void} run
 * @property {number} rank Timers fire in order of rank, then of `serial`.
 * @property {number} due The time before which it must not fire.
 * @property {number} serial
 * @property {boolean} live
 * @property {boolean} referenced
 * @property {number} epoch
 * @property {object} [owner] The timer that the user's code holds.
 */

const { parse, stringify } = JSON;

/** Milliseconds on a clock that never goes back. */
export const now = /** @type {() => number} */ (
  Reflect.get(globalThis, "performance").now.bind(Reflect.get(globalThis, "performance"))
);

// Timers set within this many milliseconds of each other are ranked as if set together, so that
// the interpreter's slowness does not reorder what Node would run in order of delay.
const SIMULTANEOUS_MS = 10;
// The host waits for answers or for watchers, so while there are both the loop takes turns.
const ALTERNATION_MS = 2;

/** @type {(() => void)[]} */
let ticks = [];
let nextTickIndex = 0;
/** @type {Scheduled[]} A binary heap. */
let timers = [];
/** @type {Scheduled[]} */
let immediates = [];
/** @type {Map<number, () => void>} What to run when a submitted call is answered, by its id. */
const submitted = new Map();
/** @type {Map<Promise<unknown>, () => void>} What reports each, if nothing handles it. */
const rejections = new Map();
let referenced = 0;
let serial = 0;
let epoch = 0;
let turnStart = -Infinity;
let firstTurn = true;

/** The milliseconds for which requests have been served, and of those spent waiting. */
const spent = { since: 0, serving: 0, waiting: 0 };

export function startClock() {
  spent.since = now();
}

/** @returns {{ active: number, idle: number }} In milliseconds, over the interpreter's life. */
export const timeSpent = () => ({
  active: spent.serving + now() - spent.since - spent.waiting,
  idle: spent.waiting,
});

export const awaited = () => [...timers, ...immediates].filter((entry) => entry.referenced);

/** What `process` does with warnings, and with errors that nothing caught. To throw ends the loop. */
export const handlers = {
  /** @type {(warning: Error) => void} */
  warning(warning) {
    throw warning;
  },
  /** @type {(error: unknown) => void} */
  exception(error) {
    throw error;
  },
  /** @type {(reason: unknown, promise: Promise<unknown>) => void} */
  rejection(reason) {
    throw reason;
  },
};

/** @param {Scheduled} a @param {Scheduled} b */
const before = (a, b) => a.rank < b.rank || (a.rank === b.rank && a.serial < b.serial);

/** @param {Scheduled} timer */
function pushTimer(timer) {
  let at = timers.length;
  for (; at > 0 && before(timer, timers[(at - 1) >> 1]); at = (at - 1) >> 1) {
    timers[at] = timers[(at - 1) >> 1];
  }
  timers[at] = timer;
}

function popTimer() {
  const last = /** @type {Scheduled} */ (timers.pop());
  if (timers.length === 0) return;
  let at = 0;
  for (let child = 1; child < timers.length; at = child, child = 2 * at + 1) {
    if (child + 1 < timers.length && before(timers[child + 1], timers[child])) child++;
    if (!before(timers[child], last)) break;
    timers[at] = timers[child];
  }
  timers[at] = last;
}

function firstTimer() {
  while (timers.length > 0 && !timers[0].live) popTimer();
  return timers.at(0);
}

/**
 * @param {() => void} run
 * @param {number} [delay] Milliseconds. Without one it is an immediate.
 * @returns {Scheduled}
 */
export function schedule(run, delay) {
  const entry = {
    run: bind(run),
    rank: 0,
    due: 0,
    serial: serial++,
    live: true,
    referenced: true,
    epoch,
  };
  referenced++;
  if (delay === undefined) {
    immediates.push(entry);
    return entry;
  }
  const time = now();
  if (time - turnStart > SIMULTANEOUS_MS) turnStart = time;
  entry.rank = turnStart + delay;
  entry.due = time + delay;
  pushTimer(entry);
  return entry;
}

/** @param {Scheduled} entry @param {boolean} keepsAlive */
export function setReferenced(entry, keepsAlive) {
  if (entry.live && entry.epoch === epoch && entry.referenced !== keepsAlive) {
    referenced += keepsAlive ? 1 : -1;
  }
  entry.referenced = keepsAlive;
}

/** @param {Scheduled} entry */
export function cancel(entry) {
  setReferenced(entry, false);
  entry.live = false;
}

/** @param {() => void} callback */
export function nextTick(callback) {
  ticks.push(bind(callback));
}

/**
 * Runs `callback` where Node would deliver the result of I/O: after this turn's immediates.
 * @param {() => void} callback
 */
export function afterIo(callback) {
  schedule(() => schedule(callback));
}

/** @param {number} id A call that has been submitted. @param {() => void} callback */
export function whenAnswered(id, callback) {
  submitted.set(id, bind(callback));
}

/** @param {number} id A call whose answer is no longer awaited. */
export function forgetCall(id) {
  submitted.delete(id);
}

/** @param {Promise<unknown>} promise @param {unknown} reason @param {boolean} handled */
export function trackRejection(promise, reason, handled) {
  if (handled) rejections.delete(promise);
  else
    rejections.set(
      promise,
      bind(() => handlers.rejection(reason, promise)),
    );
}

/** @param {() => void} callback @returns {boolean} Whether it returned. */
function guarded(callback) {
  leaveContext();
  try {
    callback();
    return true;
  } catch (error) {
    handlers.exception(error);
    return false;
  } finally {
    leaveContext();
  }
}

function runMicrotasks() {
  do {
    while (nextTickIndex < ticks.length) {
      guarded(ticks[nextTickIndex++]);
      if (nextTickIndex === ticks.length) ticks.length = nextTickIndex = 0;
    }
    runJobs();
    if (ticks.length > 0 || rejections.size === 0) continue;
    const [[promise, report]] = rejections;
    rejections.delete(promise);
    report();
    nextTick(() => {});
  } while (ticks.length > 0);
}

/** Runs promise jobs ahead of ticks, as happens at the top level of an ES module. */
export function runJobs() {
  while (!guarded(host.runJobs));
}

/** @param {Scheduled} entry */
function fire(entry) {
  if (!entry.live) return;
  cancel(entry);
  turnStart = now();
  guarded(entry.run);
  runMicrotasks();
}

/** @param {number} milliseconds @returns {number[]} The ids of the calls that have been answered. */
const waitForAnswers = (milliseconds) =>
  parse(host.wait(stringify([...submitted.keys()]), milliseconds));

/** @param {number} id */
function deliverAnswer(id) {
  const callback = submitted.get(id);
  submitted.delete(id);
  callback?.();
}

/** @param {number} milliseconds @returns {(() => void)[]} What to run for all that has happened. */
function waitForEvents(milliseconds) {
  const watching = isWatching();
  if (submitted.size === 0) {
    if (watching) return waitForWatchers(milliseconds);
    if (milliseconds > 0 && milliseconds < Infinity) host.sleep(milliseconds);
    return [];
  }
  const ready = watching ? waitForWatchers(Math.min(milliseconds, ALTERNATION_MS)) : [];
  const answered = waitForAnswers(watching ? 0 : milliseconds);
  return [...answered.map((id) => () => deliverAnswer(id)), ...ready];
}

function turn() {
  const first = firstTimer();
  // Node takes over a millisecond to enter its loop, so `setTimeout(f)` precedes `setImmediate(g)`.
  const patience = immediates.length === 0 ? Infinity : Number(firstTurn);
  firstTurn = false;
  const untilTimer = first ? first.due - now() : Infinity;
  const wait = untilTimer <= patience ? untilTimer : 0;
  const start = wait > 0 ? now() : undefined;
  const events = waitForEvents(wait);
  const time = now();
  spent.waiting += time - (start ?? time);
  for (let timer = firstTimer(); timer && timer.due <= time; timer = firstTimer()) fire(timer);
  for (const event of events) fire(schedule(event));
  const batch = immediates;
  immediates = [];
  for (const immediate of batch) fire(immediate);
}

/**
 * Runs the loop until `done` says so or nothing is left to wait for.
 * @param {() => boolean} [done]
 */
export function run(done = () => false) {
  runMicrotasks();
  while (!idle() && !done()) turn();
}

export const idle = () =>
  referenced === 0 && ticks.length === 0 && submitted.size === 0 && !anyReferenced();

export function clear() {
  if (ticks.length > 0) ticks = [];
  if (timers.length > 0) timers = [];
  if (immediates.length > 0) immediates = [];
  submitted.clear();
  clearWatchers();
  rejections.clear();
  enterContext(undefined);
  nextTickIndex = referenced = 0;
  turnStart = -Infinity;
  firstTurn = true;
  spent.serving += Math.max(now() - spent.since, 0);
  epoch++;
}
