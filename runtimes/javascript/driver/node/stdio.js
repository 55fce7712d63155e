// The standard streams. Each call brings its own input, while the objects outlast it.

import { nextTick } from "../loop.js";
import { bytesOf } from "./encodings.js";
import { CHUNK_SIZE, callError, writeAll } from "./fs/descriptors.js";
import { PipeEnd, referenceMethods, stopReading } from "./pipes.js";
import { stream, streamProcess } from "./stream.js";

/** @type {Map<unknown, "pending" | "emitted">} The outputs that have lost their reader. */
const failures = new Map();

/**
 * Reports that no one reads `output` any more. A loop of writes gives one event.
 * @param {any} output @param {unknown} callback
 */
function breakPipe(output, callback) {
  const isNew = failures.get(output) !== "pending";
  if (!isNew && typeof callback !== "function") return;
  const error = callError("write", { code: "EPIPE" });
  if (typeof callback === "function") nextTick(() => callback(error));
  if (!isNew) return;
  failures.set(output, "pending");
  nextTick(() => {
    failures.set(output, "emitted");
    output.emit("error", error);
  });
}

/** @param {number} fd */
function createOutput(fd) {
  return Object.assign(new stream.Writable({ autoDestroy: false }), {
    fd,
    _isStdio: true,
    /**
     * Nothing is buffered, so that output is never lost when a cell is cut short.
     * @param {unknown} chunk
     * @param {any[]} rest An encoding and a callback, each optional.
     */
    write(chunk, ...rest) {
      const encoding = typeof rest[0] === "string" ? rest[0] : undefined;
      const callback = rest.at(-1);
      try {
        writeAll(
          fd,
          typeof chunk === "string" && !encoding ? chunk : bytesOf(chunk, encoding, "chunk"),
        );
      } catch (error) {
        if (Object(error).code !== "EPIPE") throw error;
        breakPipe(fd === 1 ? stdout : stderr, callback);
        return false;
      }
      if (typeof callback === "function") nextTick(callback);
      return true;
    },
    /** @this {any} @param {any[]} args */
    end(...args) {
      if (typeof args.at(-1) === "function") this.once("finish", args.pop());
      if (args[0] !== undefined && args[0] !== null) this.write(...args);
      nextTick(() => this.emit("finish"));
      return this;
    },
  });
}

export const stdout = createOutput(1);
export const stderr = createOutput(2);
Object.assign(streamProcess, { stdout, stderr });

/** @param {any} output @param {string} text */
export function writeForConsole(output, text) {
  const failedBefore = failures.has(output);
  output.write(text);
  // As in Node, the console keeps quiet about the first failure of a stream, and only that one.
  if (!failedBefore && failures.has(output) && output.listenerCount("error") === 0)
    output.once("error", () => {});
}

const input = new PipeEnd(0);
let inputUsed = false;

const INPUT = {
  highWaterMark: CHUNK_SIZE,
  read() {
    inputUsed = true;
    input.feed(stdin);
  },
  /** @param {unknown} error @param {(error: unknown) => void} done */
  destroy(error, done) {
    input.cancel();
    done(error);
  },
};

function stopIfPaused() {
  if (stdin.isPaused() && !stdin.listenerCount("readable")) stopReading(stdin, input);
}

/** @type {any} */
export const stdin = Object.assign(new stream.Readable(INPUT), referenceMethods(input), {
  fd: 0,
  pause() {
    // Paused input must not keep the program waiting. As in Node, `resume` or `read` asks again.
    // The stream reads ahead on the next tick, so this comes on the one after.
    nextTick(() => nextTick(stopIfPaused));
    return stream.Readable.prototype.pause.call(stdin);
  },
});

export function resetStdio() {
  if (inputUsed || stdin.readableFlowing !== null || stdin.readableEncoding || stdin.destroyed) {
    stream.Readable.call(stdin, INPUT);
    inputUsed = false;
  }
  input.setReferenced(true);
  failures.clear();
  for (const each of [stdin, stdout, stderr]) dropListeners(each);
}

/** @param {any} emitter Without `removeListener` events, which would run the user's code. */
export function dropListeners(emitter) {
  if (emitter.eventNames().length === 0) return;
  Object.assign(emitter, { _events: Object.create(null), _eventsCount: 0 });
}
