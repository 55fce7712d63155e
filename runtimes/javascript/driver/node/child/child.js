// `ChildProcess` and `spawn`.

import {
  abortError,
  codedError,
  expectObject,
  expectType,
  invalidType,
} from "../../errors/codes.js";
import * as loop from "../../loop.js";
import { watch } from "../../watchers.js";
import { EventEmitter } from "../events.js";
import { PipeEnd, readablePipe, stopReading, writablePipe } from "../pipes.js";
import { signalNumber } from "../signals.js";
import { stream } from "../stream.js";
import { openChannel } from "./channel.js";
import { commandOf } from "./options.js";
import { collect, release, releaseAll, send, start, startError } from "./start.js";

/** @typedef {import("./options.js").Command} Command */

/** The failures to start that Node reports as an event. It throws the others. */
const REPORTED = ["EACCES", "EAGAIN", "EMFILE", "ENFILE", "ENOENT"];
const WAYS_TO_USE = `on once addListener prependListener prependOnceListener
  read resume pipe write end send disconnect`.split(/\s+/);

/** @type {Set<ChildProcess>} Those that have yet to emit `close`. */
const unfinished = new Set();

/** @type {WeakMap<object, PipeEnd>} Children's outputs, any of which another child may take over. */
const outputs = new WeakMap();

/** @param {object} given A stream that a child has been given. Any reading is left to that child. */
function handOver(given) {
  const end = outputs.get(given);
  if (end) stopReading(given, end);
  outputs.delete(given);
}

/** @returns {never} */
function refuseAbandoned() {
  const message =
    "This child process belongs to an earlier cell, and ended with it: " +
    "wait for a child in the cell that starts it";
  throw codedError(Error, "ERR_INVALID_STATE", message);
}

/** @param {object} target Makes it throw where it would wait for ever. */
function abandon(target) {
  for (const name of [...WAYS_TO_USE, Symbol.asyncIterator])
    if (name in target) Reflect.defineProperty(target, name, { value: refuseAbandoned });
}

/** @param {unknown} value @param {string} name */
function expectList(value, name) {
  if (!Array.isArray(value)) throw invalidType(name, "an instance of Array", value);
}

/** @param {number} fd What a child that failed to start has for a pipe. */
const emptyStream = (fd) =>
  fd === 0
    ? new stream.Writable({ write: (/** @type {any[]} */ ...args) => args[2]() })
    : stream.Readable.from([], { objectMode: false });

export class ChildProcess extends EventEmitter {
  /** @type {import("../../watchers.js").Watcher | undefined} There while the process is. */
  #watcher;
  /** @type {any[]} */
  #pipes = [];
  /** How many of its exit and its outputs are still to end. */
  #open = 1;
  #abandoned = false;

  connected = false;
  /** @type {string | null} */
  signalCode = null;
  /** @type {number | null} */
  exitCode = null;
  killed = false;

  /** @type {number | undefined} */
  pid;
  /** @type {any} */
  stdin;
  /** @type {any} */
  stdout;
  /** @type {any} */
  stderr;

  /**
   * What `spawn` calls, and packages wrap. The first of `args` is the program's name for itself.
   * @param {any} options
   */
  spawn(options) {
    expectObject(options, "options");
    const { file, args = [], envPairs } = options;
    if (envPairs !== undefined) expectList(envPairs, "options.envPairs");
    expectType(file, "options.file", "string");
    expectList(args, "options.args");
    const given = commandOf(file, args.slice(1), { ...options, argv0: args[0], shell: false });
    const command = { ...given, environment: envPairs ?? given.environment };
    this.spawnfile = command.file;
    this.spawnargs = command.args;
    try {
      this.pid = this.#start(command);
      loop.nextTick(() => this.emit("spawn"));
    } catch (cause) {
      const error = startError("spawn", command, cause);
      if (!REPORTED.includes(error.code)) throw error;
      this.#pipes = command.stdio.map((kind, fd) => (kind === "pipe" ? emptyStream(fd) : null));
      loop.nextTick(() => this.#ended(error.errno, null, error));
    }
    unfinished.add(this);
    this.stdio = [...this.#pipes];
    [this.stdin, this.stdout, this.stderr] = this.#pipes;
    for (const output of this.#pipes.slice(1)) if (output) this.#closeAfter(output);
  }

  /** @param {Command} command @returns {number} */
  #start(command) {
    const { pid, pipes, channel } = start(command);
    this.#watcher = watch("exit", pid, () => this.#ended(...collect(pid)));
    this.#pipes = command.stdio.map((kind, index) => {
      if (typeof kind === "object") handOver(kind);
      const fd = pipes[index];
      if (fd === undefined) return null;
      const end = new PipeEnd(fd);
      if (index === 0) return writablePipe(end, release);
      const output = readablePipe(end, release);
      outputs.set(output, end);
      return output;
    });
    if (channel)
      this.#closeAfter(openChannel(this, channel, release, command.options.serialization));
    return pid;
  }

  /** @param {any} output */
  #closeAfter(output) {
    this.#open++;
    output.on("close", () => this.#closeIfLast());
  }

  #closeIfLast() {
    if (--this.#open > 0) return;
    unfinished.delete(this);
    this.emit("close", this.exitCode, this.signalCode);
  }

  /** @param {number | null} code @param {string | null} signal @param {Error} [failure] */
  #ended(code, signal, failure) {
    this.#watcher = undefined;
    [this.exitCode, this.signalCode] = [code, signal];
    this.#pipes[0]?.destroy();
    if (failure) this.emit("error", failure);
    else this.emit("exit", code, signal);
    // Output that no one reads is drained, so that it ends. Another child's input is not ours.
    loop.nextTick(() => {
      for (const output of this.#pipes.slice(1))
        if (output?.readable && (failure || outputs.has(output))) output.resume();
    });
    this.#closeIfLast();
  }

  /** @param {unknown} [signal] */
  kill(signal = "SIGTERM") {
    const number = signal === 0 ? 0 : signalNumber(signal);
    if (!this.#watcher || this.#abandoned || !send(this.#watcher.target, number)) return false;
    return (this.killed = true);
  }

  ref() {
    if (this.#watcher) this.#watcher.referenced = true;
  }

  unref() {
    if (this.#watcher) this.#watcher.referenced = false;
  }

  [Symbol.dispose]() {
    if (!this.killed) this.kill();
  }

  /** @param {any} value */
  static is(value) {
    return Object(value) === value && #open in value;
  }

  /** The host ends a cell's processes, and does not say how each ended. This runs no user's code. */
  static abandonAll() {
    for (const child of unfinished) {
      child.#abandoned = true;
      abandon(child);
      for (const pipe of child.#pipes) if (pipe) abandon(pipe);
      if (child.#watcher) {
        for (const name of ["exitCode", "signalCode"])
          Reflect.defineProperty(child, name, { get: refuseAbandoned });
      }
    }
    unfinished.clear();
    releaseAll();
  }
}

export const { abandonAll: abandonChildren, is: isChild } = ChildProcess;

/** @param {any} file @param {any} [args] @param {any} [options] */
export function spawn(file, args, options) {
  const command = commandOf(file, args, options);
  const { signal } = command.options;
  const child = new ChildProcess();
  child.spawn({
    ...command.options,
    file: command.file,
    args: command.args,
    envPairs: command.environment,
  });
  if (child.pid === undefined) return child;
  if (command.timeout > 0) {
    const timer = loop.schedule(() => child.kill(command.killSignal), command.timeout);
    child.once("exit", () => loop.cancel(timer));
  }
  if (signal) {
    const abort = () =>
      void (child.kill(command.killSignal) && child.emit("error", abortError(signal.reason)));
    if (signal.aborted) loop.nextTick(abort);
    else signal.addEventListener("abort", abort, { once: true });
    child.once("exit", () => signal.removeEventListener("abort", abort));
  }
  return child;
}
