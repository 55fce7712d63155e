// `watch` and `watchFile`. The host sends no events, so they compare what they find with what they
// last saw: at once for a name that this program changes, and otherwise at intervals.

import { abortError, expectFunction, expectInteger } from "../../errors/codes.js";
import * as loop from "../../loop.js";
import { afterEachCell } from "../../modules/lazy.js";
import { EventEmitter, iterateEvents } from "../events.js";
import { path } from "../path.js";
import { expectFlags, optionsOf } from "./arguments.js";
import { changes, linkStatOf, list, onName, statOf } from "./descriptors.js";
import { forHost, nameOf, shown } from "./names.js";
import { statsOf } from "./stats.js";

/** @typedef {import("./descriptors.js").Status} Status */

const WATCH_INTERVAL_MS = 50;
const WATCH_FILE_INTERVAL_MS = 5007;
/** A look at a large tree is followed by a rest this many times as long. */
const REST_PER_LOOK = 10;

/** @template T @param {() => T} look @returns {T | undefined} Nothing for what has gone. */
function ifThere(look) {
  try {
    return look();
  } catch (error) {
    if (/^E[A-Z]+$/.test(Object(error).code)) return undefined;
    throw error;
  }
}

/** @param {Status} [a] @param {Status} [b] */
const isSameFile = (a, b) => a?.inode === b?.inode && a?.created === b?.created;

/** @param {Status} [a] @param {Status} [b] */
const isUnchanged = (a, b) =>
  isSameFile(a, b) &&
  a?.changed === b?.changed &&
  a?.modified === b?.modified &&
  a?.size === b?.size;

/** Calls a function again and again, for as long as the cell runs. */
class Poll {
  /** @type {loop.Scheduled | undefined} */
  #timer;
  #referenced;

  /** @param {() => void} look @param {number} interval @param {boolean} referenced */
  constructor(look, interval, referenced) {
    this.#referenced = referenced;
    /** @param {number} rest */
    const wait = (rest) => {
      this.#timer = loop.schedule(again, Math.max(rest, interval, 1));
      this.setReferenced(this.#referenced);
    };
    function again() {
      const start = loop.now();
      look();
      wait((loop.now() - start) * REST_PER_LOOK);
    }
    wait(0);
    polls.add(this);
  }

  /** @param {boolean} referenced */
  setReferenced(referenced) {
    this.#referenced = referenced;
    if (this.#timer) loop.setReferenced(this.#timer, referenced);
  }

  /** @returns {boolean} Whether it was going. */
  stop() {
    if (this.#timer) loop.cancel(this.#timer);
    return polls.delete(this);
  }
}

/** @type {Set<Poll>} Those that are going. */
const polls = new Set();

const POLL = Symbol("poll");

class Watcher extends EventEmitter {
  /** @type {any} */
  [POLL];

  ref() {
    this[POLL].setReferenced(true);
    return this;
  }

  unref() {
    this[POLL].setReferenced(false);
    return this;
  }
}

/** @param {Watcher} watcher @param {unknown[]} values */
const reportChange = (watcher, ...values) =>
  loop.afterIo(() => polls.has(watcher[POLL]) && watcher.emit("change", ...values));

/** @type {Set<FSWatcher>} */
const watchers = new Set();

class FSWatcher extends Watcher {
  #root;
  #options;
  /** @type {string | undefined} The one name to look at, if it is a file that is watched. */
  #only;
  /** @type {Map<string, Status>} By name, below the root. */
  #seen;

  /** @param {string} name @param {Record<string, any>} options */
  constructor(name, options) {
    super();
    const whole = path.resolve(name);
    try {
      if (onName("watch", name, statOf).kind !== "directory") this.#only = path.basename(whole);
    } catch (error) {
      throw Object.assign(Object(error), { filename: shown(name) });
    }
    this.#root = this.#only ? path.dirname(whole) : whole;
    this.#options = options;
    this.#seen = this.#survey();
    this[POLL] = new Poll(() => this.#compareAll(), WATCH_INTERVAL_MS, options.persistent ?? true);
    watchers.add(this);
    changes.notice = FSWatcher.#notice;
  }

  /** @param {string} name */
  #look(name) {
    return ifThere(() => (this.#only ? statOf : linkStatOf)(forHost(`${this.#root}/${name}`)));
  }

  #survey() {
    /** @param {string} below */
    const namesIn = (below) =>
      (ifThere(() => list(`${this.#root}/${below}`)) ?? []).map(({ name }) => below + name);
    const found = new Map();
    const names = this.#only ? [this.#only] : namesIn("");
    for (const name of names) {
      const status = this.#look(name);
      if (status) found.set(name, status);
      if (status?.kind !== "directory" || !this.#options.recursive) continue;
      for (const inner of namesIn(`${name}/`)) names.push(inner);
    }
    return found;
  }

  /** @param {string} name @param {Status | undefined} now @param {boolean} [written] */
  #compare(name, now, written) {
    const before = this.#seen.get(name);
    if (now) this.#seen.set(name, now);
    else this.#seen.delete(name);
    // A folder's times change with the names in it, which is no event of the folder's own.
    const isChanged = now?.kind !== "directory" && (written || !isUnchanged(before, now));
    const event = isSameFile(before, now) ? isChanged && "change" : "rename";
    if (event) reportChange(this, event, shown(name, this.#options.encoding));
  }

  #compareAll() {
    const found = this.#survey();
    for (const name of new Set([...this.#seen.keys(), ...found.keys()]))
      this.#compare(name, found.get(name));
  }

  /** @param {string} changed @param {boolean} [written] */
  static #notice(changed, written) {
    const whole = path.resolve(changed);
    for (const watcher of watchers) {
      const start = watcher.#root === "/" ? "/" : `${watcher.#root}/`;
      if (!whole.startsWith(start)) continue;
      const name = whole.slice(start.length);
      if (
        watcher.#only ? name !== watcher.#only : name.includes("/") && !watcher.#options.recursive
      )
        continue;
      // Node's recursive watcher finds a new file only after it has been written.
      const isNew = watcher.#options.recursive && !watcher.#seen.has(name);
      if (!isNew) watcher.#compare(name, watcher.#look(name), written);
    }
    if (watchers.size === 0) changes.notice = undefined;
  }

  close() {
    watchers.delete(this);
    if (this[POLL].stop()) loop.nextTick(() => this.emit("close"));
  }
}

/** @param {unknown} given @param {any} [options] @param {Function} [listener] */
export function watch(given, options, listener) {
  if (typeof options === "function") listener = options;
  const wanted = optionsOf(options);
  expectFlags(wanted, "recursive");
  const watcher = new FSWatcher(nameOf(given, "filename"), wanted);
  if (listener) watcher.on("change", listener);
  const close = () => watcher.close();
  if (wanted.signal?.aborted) loop.nextTick(close);
  else wanted.signal?.addEventListener("abort", close, { once: true });
  return watcher.once("close", () => wanted.signal?.removeEventListener("abort", close));
}

/** `fs.promises.watch`. @param {unknown} given @param {any} [options] */
export async function* watchEvents(given, options) {
  const wanted = optionsOf(options);
  expectFlags(wanted, "persistent");
  const { signal } = wanted;
  if (signal?.aborted) throw abortError(signal.reason);
  const watcher = watch(given, wanted);
  try {
    yield* /** @type {any} */ (
      iterateEvents(watcher, "change", { signal }, ([eventType, filename]) => ({
        eventType,
        filename,
      }))
    );
  } finally {
    watcher.close();
  }
}

class StatWatcher extends Watcher {
  /** @param {string} name @param {Record<string, any>} options */
  constructor(name, options) {
    super();
    const { interval = WATCH_FILE_INTERVAL_MS, persistent = true } = options;
    expectInteger(interval, "interval", 0, 2 ** 32 - 1);
    const look = () => ifThere(() => statOf(forHost(name)));
    let last = look();
    /** While the file is missing, it is reported with what it was when it was last there. */
    let lastPresent = last;
    /** @param {Status | undefined} now */
    const report = (now) => {
      const [current, previous] = [statsOf(now, options), statsOf(lastPresent, options)];
      [last, lastPresent] = [now, now ?? lastPresent];
      reportChange(this, current, previous);
    };
    const compare = () => {
      const now = look();
      if (!isUnchanged(last, now)) report(now);
    };
    this[POLL] = new Poll(compare, interval, persistent);
    if (!last) report(undefined);
  }

  stop() {
    if (this[POLL].stop()) loop.nextTick(() => this.emit("stop"));
  }
}

/** @type {Map<string, StatWatcher>} */
const statWatchers = new Map();

/** @param {unknown} given @param {any} options May be left out. @param {any} [listener] */
export function watchFile(given, options, listener) {
  const name = path.resolve(nameOf(given));
  if (typeof options !== "object" || options === null) [options, listener] = [{}, options];
  expectFunction(listener, "listener");
  if (!polls.has(statWatchers.get(name)?.[POLL]))
    statWatchers.set(name, new StatWatcher(name, options));
  return statWatchers.get(name)?.on("change", listener);
}

/** @param {unknown} given @param {unknown} [listener] */
export function unwatchFile(given, listener) {
  const name = path.resolve(nameOf(given));
  const watcher = statWatchers.get(name);
  if (typeof listener === "function") watcher?.off("change", listener);
  else watcher?.removeAllListeners("change");
  if (watcher?.listenerCount("change") !== 0) return;
  watcher.stop();
  statWatchers.delete(name);
}

// Their timers go with the cell.
afterEachCell(() => {
  for (const each of [polls, watchers, statWatchers]) each.clear();
  changes.notice = undefined;
});
